"""The conda environments keep up with the code. check_conda.py builds them."""

import re
import sys

import pytest
import yaml

from cytoloom.io.sources import reached_from
from cytoloom.locations import bundled

RULES = [
    rule
    for path in sorted((bundled("workflow") / "rules").glob("*.smk"))
    for rule in re.findall(r'(?ms)^rule (\w+):.*?environment\("(\w+)"\)', path.read_text())
]
PACKAGES = {
    "cv2": "opencv-python-headless",
    "sklearn": "scikit-learn",
    "PIL": "pillow",
    "matplotlib": "matplotlib-base",
    "skimage": "scikit-image",
    "torch": "pytorch",
}


def pinned(environment):
    """The version of each package, from the pins and from pip."""
    text = "".join(path.read_text() for path in bundled("envs").glob(f"{environment}.*.*"))
    return dict(re.findall(r"(?:::| )([\w.-]+)==?([\w.]+)", text))


@pytest.mark.parametrize(("rule", "environment"), RULES)
def test_an_environment_has_what_its_scripts_can_import(rule, environment):
    source = "".join(
        path.read_text() for path in reached_from(bundled("workflow") / "scripts" / f"{rule}.py")
    )
    imports = re.findall(r"(?m)^ *(?:import (\w+)[\w.]*(?: as \w+)?$|from (\w+)[\w.]* import )", source)
    modules = {"".join(names) for names in imports} - sys.stdlib_module_names - {"cytoloom", "harness"}
    assert {PACKAGES.get(module, module).replace("_", "-") for module in modules} <= pinned(
        environment
    ).keys()


@pytest.mark.parametrize("path", sorted(bundled("envs").glob("*.yaml")), ids=lambda path: path.stem)
def test_the_pins_are_current(path):
    content = yaml.safe_load(path.read_bytes())
    assert content["channels"] == ["conda-forge"]
    wanted = dict(re.findall(r"- ([\w.-]+)==?([\w.]+)", path.read_text()))
    assert wanted.items() <= pinned(path.stem).items(), "run: python envs/pin.py"
