import pytest

from iacp.sdk import Client, coordinated, serve
from iacp.sdk.openai_agents import CoordinatedRunner
from iacp.sdk.pydantic_ai import Coordinated


@pytest.mark.parametrize(
    "start",
    [
        coordinated,
        Coordinated,
        CoordinatedRunner,
        lambda name, **options: serve(str, name, **options),
        lambda name, **options: Client(agent=name).lease("a:b", **options).__enter__(),
    ],
)
def test_a_misspelt_option_is_refused(start):
    with pytest.raises(TypeError, match="no option `lease`"):
        start("reporter", lease=["a:b"])
