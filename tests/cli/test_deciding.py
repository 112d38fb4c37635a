def test_an_answer_to_a_question_that_was_edited_is_refused_until_it_names_the_revision(hub, machine):
    agent = hub.agent("a")
    question = agent.messages.ask(text="Wipe STAGING?", options=["Yes"]).question
    edited = agent.messages.edit(id=question.id, text="Wipe PRODUCTION?").message
    for answer in (["--choice", "Yes"], ["Yes"]):
        refusal = machine.iacp("post", "--reply-to", question.id, *answer, check=False)
        assert (refusal.returncode, "PRODUCTION" in refusal.stderr) == (1, True)
    assert f"--revision {edited.revision}" in refusal.stderr
    machine.iacp("post", "--reply-to", question.id, "--revision", edited.revision, "No")
    assert agent.messages.ask(id=question.id).answer.text == "No"
    machine.iacp("post", "--reply-to", question.id, "And never ask again")
