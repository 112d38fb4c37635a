import { expect, test, vi } from "vitest";
import { PATIENCE_MS } from "../src/lookup";
import { BLANK } from "../src/store";
import { error, openChat, pass, result, settled, stripped, viewState } from "./chat";

const EXPIRED = error({ code: "view_expired", detail: "This has expired." });
const META = { "iacp/view": viewState("a") };

test("a replayed result is shown at once, and then brought up to date", async () => {
  const chat = await openChat();
  await chat.deliver(result(viewState("a")));
  expect(chat.shown().state).toEqual(viewState("a"));

  const call = chat.next();
  expect(call).toMatchObject({ name: "open_view", args: { view: "a", widget: "basket" } });
  await call.answer(result(settled("a")));
  expect(chat.shown().state).toEqual(settled("a"));
  expect(chat.told).toEqual({ context: [], messages: [] });

  await chat.deliver(result(viewState("a")));
  expect(chat.shown().state).toEqual(settled("a"));
});

test.each([{ mcp_tool_result: { _meta: META } }, { call_tool_result: { _meta: META } }, META])(
  "what ChatGPT kept stands in for replaced metadata (%#)",
  async (toolResponseMetadata) => {
    const chat = await openChat();
    vi.stubGlobal("openai", { toolResponseMetadata });
    await chat.deliver(stripped(result(viewState("a"))));
    expect(chat.shown().state).toEqual(viewState("a"));
  },
);

test("with no metadata of its own anywhere, it asks for the view that the result names", async () => {
  const chat = await openChat();
  vi.stubGlobal("openai", { toolResponseMetadata: META });
  await chat.deliver({ content: result(viewState("b")).content });
  expect(chat.shown()).toMatchObject({ isLoading: true, state: null });

  const call = chat.next();
  expect(call.args.view).toBe("b");
  await call.answer(result(viewState("b")));
  expect(chat.shown()).toEqual({ ...BLANK, state: viewState("b") });
});

test("the id that it saved brings its own view back after a silent reload", async () => {
  const before = await openChat();
  await before.deliver(result(viewState("a")));
  const after = await openChat({ viewState: before.saved.at(-1) as Record<string, unknown> });
  expect(after.next().args.view).toBe("a");
});

test.each([
  ["nothing", undefined],
  ["the wrong shape", { content: [], structuredContent: { view: 7 }, _meta: { "iacp/view": { id: "a" } } }],
])("when the host sends %s, it waits and then asks for the newest view", async (_, sent) => {
  const chat = await openChat();
  if (sent) await chat.deliver(sent);
  expect(chat.calls).toEqual([]);

  await pass(PATIENCE_MS);
  const call = chat.next();
  expect(call.args).toEqual({ widget: "basket" });
  await call.answer(result(settled("a")));
  expect(chat.shown().state).toEqual(settled("a"));
  expect(chat.saved).toEqual([]);
});

test.each([
  ["another view", result(viewState("new")), viewState("new")],
  ["another view without metadata", stripped(result(viewState("new"))), null],
  ["no view", result(), null],
  ["an error", error({ code: "closed", detail: "The shop is closed." }), null],
])("a late result with %s beats a guess, shown or under way", async (_, late, state) => {
  for (const isGuessFirst of [true, false]) {
    const chat = await openChat();
    await pass(PATIENCE_MS);
    const guess = chat.next();
    if (isGuessFirst) await guess.answer(result(viewState("old")));
    await chat.deliver(late);
    await guess.answer(result(viewState("old")));
    expect(chat.shown().state).toEqual(state);
  }
});

test("a result with no view, and a cancelled call, show nothing and guess nothing", async () => {
  const [empty, cancelled] = [await openChat(), await openChat()];
  await empty.deliver(result());
  await cancelled.bridge.sendToolCancelled({});
  await pass(PATIENCE_MS);
  for (const chat of [empty, cancelled]) expect([chat.shown(), chat.calls]).toEqual([BLANK, []]);
});

test("an error is shown in its own words, unless it carries a view", async () => {
  const chat = await openChat();
  await chat.deliver(error({ code: "closed", detail: "The shop is closed." }));
  expect(chat.shown().failure).toEqual({ detail: "The shop is closed." });

  await chat.deliver(error({ code: "already_decided", detail: "This is decided." }, settled("a")));
  expect(chat.shown()).toEqual({ ...BLANK, state: settled("a") });
});

test("when all fails it offers a retry", async () => {
  const chat = await openChat();
  await pass(PATIENCE_MS);
  await chat.next().drop();
  expect(chat.shown().failure?.detail).toBe("This could not be loaded.");

  await chat.retry();
  await chat.next().answer(result(viewState("a")));
  expect(chat.shown()).toEqual({ ...BLANK, state: viewState("a") });
});

test("a view outlasts a failed refresh, but an open one does not outlast its expiry", async () => {
  const chat = await openChat();
  await chat.deliver(result(viewState("a")));
  await chat.next().drop();
  expect(chat.shown()).toEqual({ ...BLANK, state: viewState("a") });

  await chat.deliver(result(viewState("a")));
  await chat.next().answer(EXPIRED);
  expect(chat.shown()).toMatchObject({ state: null, failure: { detail: "This has expired." } });
});

test("a slow refresh does not reopen a view that the user has settled", async () => {
  const chat = await openChat();
  await chat.deliver(result(viewState("a")));
  const refresh = chat.next();
  await chat.press("paid");
  await chat.next().answer(result(settled("a")));
  await refresh.answer(result(viewState("a")));
  expect(chat.shown().state).toEqual(settled("a"));
});
