"""The paper's constants. Each can be set after the method's name: `paper,omega=0.1`."""

from pydantic import Field

from ssh_bootstrap.core.schema import Schema, require

MAX_MINUTES = 600.0


class Constants(Schema):
    """Rates are per step. A default marked "ours" is one that the paper does not give."""

    schedule: float = Field(default=1.0, gt=0)  # scales all four wandering periods
    sensory_minutes: float = Field(default=5.0, gt=0)
    motor_minutes: float = Field(default=20.0, gt=0)
    static_minutes: float = Field(default=20.0, gt=0)  # ours
    dynamic_minutes: float = Field(default=10.0, gt=0)  # ours
    hold_seconds: float = Field(default=1.0, gt=0, le=600)  # of each random command

    # Sections 2 and 3
    bins: int = Field(default=50, ge=2, le=10_000)
    similarity: float = Field(default=2.0, gt=1)  # times the distance to the nearest sensor
    vectors: int | None = Field(default=None, ge=2, le=1000)  # else 32 for two motors, or 100
    match_degrees: float = Field(default=45.0, gt=0, lt=90)

    # Section 4.2
    constant: float = Field(default=0.001, gt=0)  # a feature with a smaller gamma is constant
    unaffected: float = Field(default=0.25, gt=0)  # the same under one action, as a share of it
    correlation: float = Field(default=0.6, gt=0, lt=1)

    # Sections 5 and 7
    target: float = Field(default=0.5, gt=0, lt=1)
    on_path: float = Field(default=0.1, gt=0)  # shares of the target
    off_path: float = Field(default=0.4, gt=0)
    zeta: float = Field(default=1.0, gt=0, le=100)
    omega: float = Field(default=0.05, gt=0, le=1)
    integral: float = Field(default=4 / 27, ge=0, le=100)  # ours: the most that does not ring
    perturbation: float = Field(default=0.1, gt=0, le=1)  # ours
    perturbation_seconds: float = Field(default=3.0, gt=0, le=600)
    filter_seconds: float = Field(default=2.0, gt=0, le=600)  # ours
    view_distance: float = Field(default=0.25, gt=0)  # ours: 24 senses, each off by on_path

    def check(self) -> None:
        require(self.on_path < self.off_path, "on_path must be less than off_path")
        fits = max(self.periods()) <= 60 * MAX_MINUTES
        require(fits, f"a wandering period is longer than the limit of {MAX_MINUTES:.0f} minutes")

    def periods(self) -> list[float]:
        """The seconds of wandering for the sensory, motor, static and dynamic models."""
        minutes = self.sensory_minutes, self.motor_minutes, self.static_minutes
        return [60 * self.schedule * period for period in (*minutes, self.dynamic_minutes)]
