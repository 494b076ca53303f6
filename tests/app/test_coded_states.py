def test_stats_uses_smgs_state_files_only_when_told_which_code_is_ses(smglive, tmp_path):
    for person in (1, 2, 3):
        gestures = [f"13,{start},{start + 20}\n" for start in range(1, 100 * (person + 1), 100)]
        (tmp_path / f"Sample000{person}_finelabels.csv").write_text("".join(gestures))
        (tmp_path / f"Sample000{person}_tflabels_new.csv").write_text("1,1,1680,11\n2,1681,3360,12\n")
    untold = smglive("stats", tmp_path, "--json")
    assert untold.json["gestures"] == 9
    assert untold.json["states"] is None
    assert "--ses-code" in untold.err
    told = smglive("stats", tmp_path, "--json", "--ses-code", 1)
    assert [told.json["states"]["micro_gestures"][key] for key in ("ses_mean", "nes_mean")] == [3, 0]
