"""Package metadata, kept here because colcon reads it from nowhere else."""

from glob import glob

from setuptools import find_packages, setup

PACKAGE = "ssh_bootstrap"
# The keys of ssh_bootstrap.ros.graph.NODES, which cannot be imported before it is installed.
NODES = (
    "simulator",
    "sense_aggregator",
    "motor_adapter",
    "sensory_modeler",
    "motor_modeler",
    "feature_generator",
    "action_model_learner",
    "behavior_executor",
    "view_abstractor",
    "mapper",
    "supervisor",
    "visualizer",
    "map_viewer",
)

setup(
    name=PACKAGE,
    version="0.1.0",
    packages=find_packages(include=[f"{PACKAGE}*"]),
    package_data={PACKAGE: ["py.typed"], f"{PACKAGE}.report": ["*.html"]},
    data_files=[
        ("share/ament_index/resource_index/packages", [f"resource/{PACKAGE}"]),
        (f"share/{PACKAGE}", ["package.xml"]),
        *(
            (f"share/{PACKAGE}/{folder}", glob(f"{folder}/*.*"))
            for folder in (
                "launch",
                "config",
                "config/drivers",
                "config/robots",
                "config/sweeps",
                "worlds",
            )
        ),
    ],
    python_requires=">=3.10",
    # The lower bounds are Ubuntu 24.04's versions.
    install_requires=[
        "contourpy>=1.0",
        "jinja2>=3.1",
        "matplotlib>=3.6",
        "networkx>=2.8",
        "numpy>=1.26",
        "pillow>=10",
        "pydantic>=1.10",
        "pyyaml>=6",
        "rosbags>=0.11",  # only `inspect` imports it, so a colcon install can do without
        "scipy>=1.11",
        "threadpoolctl>=3.1",
        "tqdm>=4.66",
    ],
    extras_require={
        "bench": ["ir-sim", "mujoco", "psutil"],
        "dask": ["distributed"],
        "gym": ["gymnasium>=1.0"],
    },
    entry_points={
        "console_scripts": [
            f"ssh-bootstrap = {PACKAGE}.cli.main:main",
            *(f"{node} = {PACKAGE}.ros.main:main" for node in NODES),
        ]
    },
)
