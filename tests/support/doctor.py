"""What `iacp doctor` says."""

import json


def findings(machine, folder, subject, **how):
    said = json.loads(machine.iacp("doctor", "--json", cwd=folder, check=False, **how).stdout)
    return [each for each in said["findings"] if each["subject"] == subject]
