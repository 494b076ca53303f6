"""The posture band, and the window leading with the group."""

from app.gui.views.lanes import models_answer
from recorder.data.classes import SMG_CLASSES, GestureClass, Group


def test_only_classes_that_a_skeleton_blurs_are_led_by_their_group():
    classes = (*SMG_CLASSES, GestureClass(30, "bite_nails", "Biting nails", group=Group.HAND_TO_HEAD))
    assert [models_answer(label, classes) for label in ("touch_hair", "fold_arms", "bite_nails")] == [
        ("Hand to head", "Best guess: Playing with hair"),
        ("Folding arms", ""),
        ("Biting nails", ""),
    ]
