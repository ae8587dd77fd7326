"""All that an inspection says: what was read, what was found, and what to do next time."""

import numpy as np

from ssh_bootstrap.inspection.inspect import Inspection
from ssh_bootstrap.report.inspection.driving import driving_findings
from ssh_bootstrap.report.inspection.finding import Finding
from ssh_bootstrap.report.inspection.senses import sense_findings


def summary(inspection: Inspection) -> list[str]:
    """What was read, and what was set aside."""
    recording = inspection.recording
    lines = [
        f"Read {source.name}: {len(source.labels)} channels, {len(source.times)} times"
        + (f" in {np.ptp(source.times):.0f} s." if recording.timed else ".")
        for source in recording.sources
    ]
    if commands := recording.commands:
        role = "in place of commands" if commands.measured else "as the commands"
        lines.append(f"Took {commands.name} {role}.")
    return lines + recording.notes


def findings(inspection: Inspection) -> list[Finding]:
    found = [finding for senses in inspection.senses for finding in sense_findings(senses)]
    return found + list(driving_findings(inspection))


def advice(found: list[Finding]) -> list[str]:
    return list(dict.fromkeys(finding.advice for finding in found if finding.advice))
