import { expect, test } from "vitest";
import type { Input } from "../src/generated";
import { problemWith } from "../stock/validation";
// The server's validation is tested against the same cases.
import cases from "./inputs.json";

const PLAIN: Input = { name: "n", label: "N", value: "", kind: "text", required: false, max_length: 1000, options: [] };

test.each(cases)("$value in $input: $problem", ({ input, value, problem }) => {
  expect(problemWith({ ...PLAIN, ...input } as Input, value)).toBe(problem);
});
