import pytest

MESSAGES = [
    "Le café est fermé",
    "मैंने किताब पढ़ी",
    "कुतुब मीनार",
    "ನಾನು ಪುಸ್ತಕವನ್ನು ಓದಿದೆ",
    "数据库迁移已经完成",
    "東京でデプロイしました",
    "I changed src/a.py, it's in the lease-queue",
    "data.py is a big file",
]


@pytest.mark.parametrize(
    ("query", "found"),
    [
        ("CAFE ferme", [0]),
        ("किताब", [1]),
        ("कुतुब", [2]),
        ("ಪುಸ್ತಕ", [3]),
        ("迁移", [4]),
        ("库", [4]),
        ("移迁", []),
        ("東京", [5]),
        ("ﾃﾞﾌﾟﾛｲ", [5]),
        ("a.py", [6]),
        ("py", [7, 6]),
        ("it's lease-queue", [6]),
        ("big nothing", []),
        ('" OR NEAR( * words:', []),
        ("???", []),
    ],
)
def test_search(team, query, found):
    dana = team.person("dana")
    for text in MESSAGES:
        dana.say(text)
    assert [each.text for each in dana.messages.search(query=query).messages] == [MESSAGES[n] for n in found]


def test_search_pages_and_keeps_to_a_channel(team):
    dana = team.person("dana")
    for channel in ("ops", "web", "ops", "ops"):
        dana.say("deploy", channel=channel)
    first = dana.messages.search(query="deploy", channel="ops", limit=2)
    second = dana.messages.search(query="deploy", channel="ops", cursor=first.next)
    assert [each.id for each in first.messages + second.messages] == [4, 3, 1]
