import { expect, onTestFinished, test, vi } from "vitest";
import { error, openChat, pass, result, settled, stripped, viewState } from "./chat";

const PAID = settled("a", { report: { text: "The user paid.", by: "message" } });
const DECLINED = { code: "declined", detail: "The card was declined.", input: "card", can_retry: true };

async function openBasket() {
  const chat = await openChat();
  await chat.deliver(result(viewState("a")));
  await chat.next().answer(result(viewState("a")));
  return chat;
}

test("a double click on pay is one action and one report", async () => {
  const chat = await openBasket();
  await chat.press("paid", { tip: 2 });
  await chat.press("paid", { tip: 2 });
  expect(chat.shown().pending).toMatchObject({ event: "paid", data: { tip: 2 } });

  const call = chat.next();
  expect(call).toMatchObject({ name: "pay", args: { view: "a", proof: "p", event: { tip: 2 } } });
  await call.answer(result(PAID));
  expect(chat.calls).toEqual([]);
  expect(chat.shown()).toMatchObject({ state: PAID, pending: null, failure: null });
  expect(chat.told).toEqual({ context: ["The user paid."], messages: ["The user paid."] });
});

test("add pressed twice is two actions, and starts no turn", async () => {
  const chat = await openBasket();
  await chat.press("added");
  await chat.press("added");
  const ids = new Set();
  for (const count of [1, 2]) {
    const call = chat.next();
    ids.add(call.args.action_id);
    const report = { text: `${count} added.`, by: "context" as const };
    await call.answer(result(viewState("a", { view: { outcome: null, count }, report })));
  }
  expect(ids.size).toBe(2);
  expect(chat.shown().state?.view.count).toBe(2);
  expect(chat.told).toEqual({ context: ["1 added.", "2 added."], messages: [] });
});

test("a refusal is shown and reported, drops the second click, and is retried as a new action", async () => {
  const chat = await openBasket();
  await chat.press("paid");
  await chat.press("paid");
  const first = chat.next();
  await first.answer(error(DECLINED, viewState("a", { report: { text: "Paying failed.", by: "context" } })));
  expect(chat.calls).toEqual([]);
  expect(chat.shown().failure).toMatchObject({ detail: DECLINED.detail, input: "card" });
  expect(chat.told.context).toEqual(["Paying failed."]);

  await chat.retry();
  expect(chat.shown().failure).toBeNull();
  expect(chat.next().args.action_id).not.toBe(first.args.action_id);
});

test("a refusal with no report reaches the model in the kit's words, never its own", async () => {
  const chat = await openBasket();
  await chat.press("paid");
  await chat.next().answer(error(DECLINED));
  expect(chat.told.context).toEqual(["The user acted in the widget, and it failed. The widget shows why."]);
});

test.each(["dropped", "never answered", "failed by the host"])(
  "a call that is %s is retried as the same action",
  async (how) => {
    const chat = await openBasket();
    await chat.press("paid");
    const first = chat.next();
    if (how === "dropped") await first.drop();
    else if (how === "never answered") await pass(60_000);
    else await first.answer({ isError: true, content: [{ type: "text", text: "502 Bad Gateway" }] });
    expect(chat.shown().failure?.detail).toMatch(/^No answer came/);
    expect(chat.told).toEqual({ context: [expect.stringContaining("no answer came")], messages: [] });

    await chat.retry();
    const second = chat.next();
    expect(second.args).toEqual(first.args);
    await second.answer(result(PAID));
    expect(chat.told.messages).toEqual(["The user paid."]);
  },
);

test("an answer without metadata is completed by asking for the view, and is never acted on anew", async () => {
  const chat = await openBasket();
  await chat.press("paid");
  const first = chat.next();
  await first.answer(stripped(result(PAID)));
  await chat.next().answer(error({ code: "internal_error", detail: "Something went wrong." }));

  await chat.retry();
  const second = chat.next();
  expect(second.args).toEqual(first.args);
  await second.answer(stripped(result(PAID)));
  await chat.next().answer(result(settled("a")));
  expect(chat.shown().state).toEqual(settled("a"));
});

test("a host that ignores context still gets the message", async () => {
  const chat = await openBasket();
  const warn = vi.spyOn(console, "warn").mockImplementation(() => {});
  onTestFinished(() => warn.mockRestore());
  chat.bridge.onupdatemodelcontext = () => new Promise(() => {});
  await chat.press("paid");
  await chat.next().answer(result(PAID));
  expect(chat.shown()).toMatchObject({ state: PAID, pending: null });

  await pass(60_000);
  expect(chat.told.messages).toEqual(["The user paid."]);
});

test("a press belongs to the view that it was made on", async () => {
  const chat = await openBasket();
  await chat.press("added");
  await chat.press("added");
  const onOld = chat.next();
  await chat.deliver(result(viewState("b")));
  await chat.next().answer(result(viewState("b")));
  await chat.press("paid");

  await onOld.answer(result(viewState("a")));
  expect(chat.shown().state?.id).toBe("b");
  expect(chat.calls).toMatchObject([{ name: "pay", args: { view: "b" } }]);
});

test.each([
  ["a challenge", { isError: true, content: [], _meta: { "mcp/www_authenticate": ["Bearer"] } }],
  ["the host's words", { isError: true, content: [{ type: "text" as const, text: "401 Unauthorized" }] }],
])("a refused token, told by %s, says to sign in and offers no retry", async (_, refusal) => {
  const chat = await openBasket();
  await chat.press("paid");
  await chat.next().answer(refusal);
  expect(chat.shown().failure).toEqual({ detail: expect.stringContaining("Sign in") });
});

test("an edit withdraws a retry that has no button to press again", async () => {
  const chat = await openBasket();
  await chat.press("paid", { tip: 2 });
  await chat.next().drop();
  expect(chat.shown().failure?.retry).toBeDefined();
  chat.edit();
  expect(chat.shown().failure).toEqual({ detail: expect.stringMatching(/^No answer came/) });
});
