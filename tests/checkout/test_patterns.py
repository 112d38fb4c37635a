import pytest

from iacp.checkout.shell.patterns import Pattern, commands_run_by

DEPLOY = "./deploy.sh production*"


def fits(pattern, script, folder="/work/shop"):
    return any(map(Pattern(pattern).fits, commands_run_by(script, folder)))


@pytest.mark.parametrize(
    "script",
    [
        "./deploy.sh production",
        "./deploy.sh  'production' --force 2>&1 | tail -5",
        "./deploy.sh production-eu",
        "make test && ./deploy.sh production",
        "cd ../other-worktree; /work/shop/deploy.sh production",
        "DRY=0 ./deploy.sh production",
        "sudo -u ci env A=1 timeout 600 nohup ./deploy.sh production > log &",
        "bash -x deploy.sh production",
        "bash -lc 'if make; then ./deploy.sh production; fi'",
        "source ./deploy.sh production",
        "echo $(./deploy.sh production)",
        "sh <<'END'\n./deploy.sh production\nEND",
        "stage=production; ./deploy.sh $stage",
        'export D="./deploy.sh production" && $D',
        'D=./deploy.sh\n"${D}" production',
        './deploy.sh "$STAGE"',
        '"$PWD/deploy.sh" production',
        '"$(git rev-parse --show-toplevel)"/deploy.sh production',
        "stage=staging; for stage in a production; do ./deploy.sh $stage; done",
        "test -n x || stage=staging; ./deploy.sh $stage",
    ],
)
def test_a_command_fits_however_the_script_comes_to_run_it(script):
    assert fits(DEPLOY, script)


@pytest.mark.parametrize(
    "script",
    [
        "./deploy.sh staging",
        "./deploy.sh",
        "./redeploy.sh production",
        "./deploy.sh staging 'not production'",
        "./deploy.sh staging $TAG",
        "stage=staging; ./deploy.sh $stage",
        "echo ./deploy.sh production",
        "git commit -m './deploy.sh production && more'",
        "cat > notes.md <<'END'\n./deploy.sh production\nEND",
        "# ./deploy.sh production",
        "uv run grep deploy.sh production",
        "python -c './deploy.sh production'",
        "$EDITOR production.yml",
        "$PWD/redeploy.sh production",
        "D=./deploy.sh; echo '$D production'",
    ],
)
def test_a_mention_or_another_command_does_not(script):
    assert not fits(DEPLOY, script)


@pytest.mark.parametrize(
    ("pattern", "script", "is_fit"),
    [
        ("make deploy", "make deploy", True),
        ("make deploy", "make deploy-docs", False),
        ("make deploy", "make deploy -j4", False),
        ("pytest *", "pytest", True),
        ("pytest *", "uv run --with xdist python3.12 -m pytest -q", True),
        ("pytest *", ".venv/bin/pytest tests", True),
        ("pytest *", "$VIRTUAL_ENV/bin/python -m pytest", True),
        ("pytest *", "pytest-watch", False),
        ("python manage.py migrate*", "./manage.py migrate shop", True),
        ("sudo systemctl restart web", "systemctl restart web", True),
        ("kubectl * --context prod*", "kubectl apply -f web.yml --context prod", True),
        ("kubectl * --context prod*", "kubectl annotate web 'was --context prod'", False),
        ("psql -c 'drop table*'", 'psql -c "drop table orders"', True),
        ("curl http://ci/run?job=[1]", "curl 'http://ci/run?job=[1]'", True),
        ("web/deploy.sh *", "cd web && ./deploy.sh", True),
        ("web/deploy.sh *", "api/deploy.sh", False),
        ("web/deploy.sh *", "cd $APP && ./deploy.sh", True),
        ("web/deploy.sh *", "$APP/deploy.sh", True),
    ],
)
def test_a_pattern_is_words_with_stars(pattern, script, is_fit):
    assert fits(pattern, script) == is_fit


def test_a_script_that_is_given_to_a_shell_is_the_one_in_that_folder(tmp_path):
    for name in ("web", "api"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "deploy.sh").touch()
    assert [fits("web/deploy.sh", f"cd {name}; sh deploy.sh", str(tmp_path)) for name in ("web", "api")] == [
        True,
        False,
    ]
