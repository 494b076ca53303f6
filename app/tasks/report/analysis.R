# The ratios and differences of a smglive report, from its tidy.csv. It needs no packages.
# Run "Rscript analysis.R", or source it with the table in the working folder.
script <- sub("^--file=", "", grep("^--file=", commandArgs(), value = TRUE))
folder <- if (length(script)) dirname(gsub("~+~", " ", script, fixed = TRUE)) else "."
tidy <- read.csv(file.path(folder, "tidy.csv"), na.strings = "", encoding = "UTF-8", colClasses = c(label = "character"))
paired <- all(table(tidy$person, tidy$side) > 0)
tidy <- tidy[!is.na(tidy$exposure_s), ]
tidy$side <- factor(tidy$side, c("A", "B"))

# A person's weight is the same on both sides, which makes the ratio Mantel and Haenszel's.
weighted <- function(counts, seconds) {
  if (!all(seconds > 0)) return(list(counts, seconds))
  weights <- seconds[, 1] * seconds[, 2] / rowSums(seconds)
  list(counts * weights / seconds, cbind(weights, weights))
}
plain <- function(s) s[[1]] / s[[2]]
# Prediction-powered: the model's rate, plus its error in the sample (seconds, coded, predicted).
corrected <- function(s) {
  trust <- s[[4]] / pmax(s[[4]], s[[5]])
  trust * plain(s) + (s[[4]] - trust * s[[5]]) / s[[3]]
}

ratio <- function(rates_of, totals, counts, seconds) {
  if (min(colSums(seconds > 0)) < 5 || min(colSums(counts)) < 4.999 || min(colSums(counts > 0)) < 3) return(NULL)
  n <- nrow(counts)
  rates <- rates_of(lapply(totals, colSums))
  without_one <- sapply(1:n, function(i) diff(log(rates_of(lapply(totals, function(x) colSums(x[-i, ]))))))
  poisson <- sum(1 / pmax(colSums(counts), rates * colSums(totals[[2]])))
  error <- sqrt(max((n - 1)^2 / n * var(without_one), poisson / 4))
  shares <- rowSums(proportions(weighted(counts, seconds)[[1]], 2))
  df <- min(sum(shares)^2 / sum(shares^2), sum(rowSums(seconds) > 0) - 1)
  ends <- diff(log(rates)) + c(0, -1, 1) * qt(0.975, df) * error
  if (ends[3] - ends[2] > log(1000)) return(NULL)
  c(60 * rates, exp(ends), 2 * pt(-abs(ends[1]) / error, df))
}

difference <- function(shares) {
  a <- na.omit(shares[, 1])
  b <- na.omit(shares[, 2])
  varying <- sum(sapply(if (paired) list(b - a) else list(a, b), function(x) sum(x != median(x))))
  if (min(length(a), length(b)) < 5 || varying < 3) return(NULL)
  test <- t.test(b, a, paired = paired)
  c(mean(a), mean(b), mean(b) - mean(a), test$conf.int, test$p.value)
}

analyse <- function(rows) {
  by_side <- function(x) tapply(x, rows[c("person", "side")], sum, default = 0)
  keep <- rowSums(by_side(rows$exposure_s) > 0) == 1 + paired
  kept <- function(x) by_side(x)[keep, , drop = FALSE]
  seconds <- kept(rows$exposure_s)
  found <- if (is.na(rows$count[1])) {
    list(difference = difference(kept(rows$share * rows$exposure_s) / seconds))
  } else {
    list(ratio = ratio(plain, weighted(kept(rows$count), seconds), kept(rows$count), seconds))
  }
  if (!is.na(rows$count[1]) && "sample_s" %in% names(rows)) {
    sample <- lapply(rows[c("sample_s", "sample_coded", "sample_predicted")] * rows$sample_weight, kept)
    totals <- c(weighted(kept(rows$predicted), seconds), sample)
    found <- list(ratio = ratio(corrected, totals, sample[[2]], sample[[1]]), uncorrected = found$ratio)
  }
  figures <- do.call(rbind, found)
  if (is.null(figures)) return(NULL)
  colnames(figures) <- c("a", "b", "estimate", "low", "high", "p")
  data.frame(measure = rows$label[1], figure = rownames(figures), is_main = rows$is_main[1], people = sum(keep), figures)
}

results <- do.call(rbind, lapply(split(tidy, factor(tidy$label, unique(tidy$label))), analyse))
if (is.null(results)) {
  message("There are too few people or gestures for any figure.")
} else {
  family <- results$is_main == "no" & results$figure != "uncorrected"
  results$p_adjusted <- replace(rep(NA, nrow(results)), family, p.adjust(results$p[family], "holm"))
  write.csv(results, row.names = FALSE, na = "")
}
