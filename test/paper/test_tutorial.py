import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]


def test_the_tutorial_works_as_written_outside_the_package(tmp_path):
    blocks = dict(re.findall(r"```(\w+)\n(.*?)```", (ROOT / "docs/extending.md").read_text(), re.S))
    for language, name in (("yaml", "rover.yaml"), ("python", "blurred.py")):
        assert Path(shutil.copy(ROOT / "examples" / name, tmp_path)).read_text() == blocks[language]

    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    subprocess.run(
        blocks["sh"], shell=True, check=True, cwd=tmp_path, env=os.environ | {"PATH": path}
    )

    model = json.loads((tmp_path / "rover/model.json").read_text())
    verdicts = {test["feature"]: test["verdict"] for test in model["static_model"]["tests"]}
    assert verdicts["s-g-blur-lmin-tr-val"] == "state variable"
    assert model["dimensions"]["n_senses"] == 36
    assert "s-g-blur-lmin-tr-val" in (tmp_path / "rover/report.html").read_text()
