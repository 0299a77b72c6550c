from datetime import date

import pytest
import yaml

from diceaudit.config import Schedule, Settings, load_settings
from diceaudit.errors import InputError
from diceaudit.pipeline.engine import snakefile


def loaded(tmp_path, text):
    (tmp_path / "config.yaml").write_text(text)
    return load_settings(workdir=tmp_path)


def test_the_commented_config_shows_every_setting_at_its_default():
    file = snakefile().parent / "workflow/config.yaml"
    written = yaml.safe_load(file.read_text())
    assert set(written) == set(Settings.model_fields)
    assert set(written["schedule"]) == set(Schedule.model_fields)
    assert load_settings(file) == Settings()


def test_ids_and_modes_stay_as_they_were_written(tmp_path):
    settings = loaded(
        tmp_path,
        "set_aside: {007: test, 1e3: no}\nmodes: {on: 'deck:draw=24'}\nalpha: 1e-3\n"
        "check_turn_order: no\nepochs: [{start: 2026-03-01}]",
    )
    assert settings.set_aside == {"007": "test", "1e3": "no"}
    assert settings.modes == {"on": "balanced"}
    assert (settings.alpha, settings.check_turn_order) == (0.001, False)
    assert settings.epochs[0].start == date(2026, 3, 1)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("alhpa: 0.05", "no setting 'alhpa'. Did you mean 'alpha'"),
        ("mdoes:", "Did you mean 'modes'"),
        ("schedule: {onchange: x}", "Did you mean 'on_change'"),
        ("on_change: x", "belongs under `schedule:`"),
        ("epochs: [{start: 2026-03-01, resaon: x}]", "Did you mean 'reason'"),
        ("alpha: 5", "alpha: Input should be less than"),
        ("modes: {x: balnced}", "modes.x: There is no rule 'balnced'. Did you mean 'balanced'"),
        ("alpha: 0.05\nalpha: 0.1", "line 2.*appears twice"),
        ("alpha: [", "not valid YAML"),
        ("databases: {live: {url: ${DICE_DB}}}", "Put quotes round a variable"),
        ("- alpha", "must hold `key: value` lines"),
    ],
)
def test_a_mistake_is_named_with_its_remedy(tmp_path, text, message):
    with pytest.raises(InputError, match=f"config.yaml.*{message}"):
        loaded(tmp_path, text)


def test_a_named_config_must_exist(tmp_path):
    assert load_settings(workdir=tmp_path) == Settings()
    with pytest.raises(InputError, match="cannot be read"):
        load_settings(tmp_path / "absent.yaml")
