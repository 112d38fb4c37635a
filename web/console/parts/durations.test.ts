import { expect, test } from "vitest";
import cases from "../../../tests/protocol/durations.json";
import { duration } from "./durations";

test.each(cases)("%d seconds are %s, as they are in the hub's words", (seconds, words) => {
  expect(duration(Number(seconds))).toBe(words);
});
