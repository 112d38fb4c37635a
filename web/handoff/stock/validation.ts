// An early word on what `Input.problem_with` in stock.py would refuse. The server is the judge, so this is never stricter.

import type { Input } from "../src/generated";

const KINDS: Partial<Record<Input["kind"], RegExp>> = {
  email: /[^\s@]@[^\s@]+\.[^\s@]/,
  number: /^[+-]?(\d[\d_]*\.?[\d_]*|\.[\d_]+)(e[+-]?[\d_]+)?$/i,
  date: /^\d{4}-\d\d-\d\d/,
};

export function problemWith(input: Input, value: string): string | null {
  if (!value.trim()) return input.required ? "is needed" : null;
  // Python counts code points, and `value.length` does not.
  if (Array.from(value).length > input.max_length) return `has at most ${input.max_length} characters`;
  if (input.options.length && !input.options.includes(value)) return "is one of its options";
  if (KINDS[input.kind]?.test(value.trim()) === false) return `is not a valid ${input.kind}`;
  return null;
}
