import pytest

from ssh_bootstrap.core.errors import InputError
from ssh_bootstrap.core.files import shipped
from ssh_bootstrap.evaluation.sweep.plan import load_jobs


def jobs_from(folder, text):
    (folder / "sweep.yaml").write_text(text)
    return load_jobs(folder / "sweep.yaml")


def test_every_combination_is_run_seed_by_seed(tmp_path):
    jobs = jobs_from(
        tmp_path,
        "worlds: [empty, t]\nfaults: {clean: {}, noisy: {noise: 0.02}}\n"
        'methods: [fast, "paper,omega=0.1"]\nseeds: 2\nfirst_seed: 7',
    )
    assert len({job.key for job in jobs}) == len(jobs) == 16
    assert [job.labels[-1] for job in jobs] == [7] * 8 + [8] * 8
    assert jobs[-1].labels == ("tank", "t", "noisy", "paper,omega=0.1", 8)
    assert (jobs[-1].robot.faults.noise, jobs[-1].robot.faults.scramble) == (0.02, 8)


def test_a_world_beside_the_file_is_found_and_its_content_keys_the_run(tmp_path):
    keys = []
    for width in (3, 4, 3):
        (tmp_path / "mine.yaml").write_text(f"room: {{box: [0, 0, {width}, 3]}}")
        keys += [job.key for job in jobs_from(tmp_path, "worlds: [mine.yaml]\nseeds: 1")]
    assert keys[0] == keys[2] != keys[1]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "expected 'key: value'"),
        ("world: [t]", "world: unknown key"),
        ("worlds: []", "give at least one"),
        ("worlds: [t, t]", "listed twice"),
        ("worlds: [moon]", "moon: no such file"),
        ("worlds: [t]\nseeds: 0", "seeds"),
        ("worlds: [t]\nseeds: 1000000", "the limit"),
        ("worlds: [t]\nfaults: {a: {nosie: 1}}", "nosie: unknown key"),
        ("worlds: [t]\nmethods: [slow]", "unknown method"),
        ("worlds: [t]\nmethods: [paper,omega=0.1]", "in quotes"),
    ],
)
def test_a_bad_file_is_refused_before_anything_runs(tmp_path, text, message):
    with pytest.raises(InputError, match=f"sweep.yaml: .*{message}"):
        jobs_from(tmp_path, text)


def test_the_shipped_comparison_has_both_methods():
    assert "methods" in shipped("config/sweeps")
    assert {job.labels[3] for job in load_jobs("methods")} == {"fast", "paper"}
