"""Files of landmarks in a picture, as other pose estimators write them."""
