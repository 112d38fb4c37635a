// It has no <form>, because a sandbox without `allow-forms` never fires a submit event.

import { type ChangeEvent, type KeyboardEvent, useEffect, useState } from "react";
import { flushSync } from "react-dom";
import { Button, Card, Facts, mount, useDraft, useWidget } from "../src";
import type { Input, ReviewWidget } from "../src/generated";
import { problemWith } from "./validation";

function Review() {
  const { view, isSettled, decision, pending, failure, act, can, dismissFailure } = useWidget<ReviewWidget>();
  const [edits, setEdits] = useDraft<[name: string, value: string][]>("edits", []);
  const [wasTried, setWasTried] = useState(false);
  const valueOf = (input: Input) => new Map(edits).get(input.name) ?? input.value;
  const refused = view.inputs.find((input) => input.name === failure?.input);

  useEffect(() => {
    if (refused && document.hasFocus()) focusFirstProblem();
  }, [refused]);

  function problemShown(input: Input) {
    if (input === refused) return failure?.detail;
    const problem = wasTried && problemWith(input, valueOf(input));
    return problem ? `${input.label} ${problem}.` : undefined;
  }

  function edit(input: Input, value: string) {
    setEdits([...new Map(edits).set(input.name, value)]);
    dismissFailure();
  }

  function submit() {
    if (pending) return;
    // A half-typed date has an empty value, and would be lost without a word.
    if (document.querySelector<HTMLInputElement>("input:invalid")?.reportValidity() === false) return;
    flushSync(() => setWasTried(true));
    if (view.inputs.some((input) => problemWith(input, valueOf(input)))) return focusFirstProblem();
    act("submitted", { values: Object.fromEntries(view.inputs.map((input) => [input.name, valueOf(input)])) });
  }

  const submitted = decision?.event === "submitted" ? decision.data.values : {};
  const answers = view.inputs.map(({ name, label }) => ({ label, value: submitted[name] ?? "" }));
  const actions = (
    <>
      {can("cancelled") && (
        <Button settles isBusy={pending?.event === "cancelled"} onClick={() => act("cancelled", {})}>
          {view.cancel_label}
        </Button>
      )}
      <Button variant="primary" settles isBusy={pending?.event === "submitted"} onClick={submit}>
        {view.submit_label}
      </Button>
    </>
  );
  return (
    <Card title={view.title} text={view.text} actions={actions} failure={refused ? null : failure}>
      <Facts facts={[...view.facts, ...answers.filter(({ value }) => value.trim())]} />
      {!isSettled &&
        view.inputs.map((input, index) => (
          <Field
            key={input.name}
            id={`field-${index}`}
            input={input}
            value={valueOf(input)}
            problem={problemShown(input)}
            onChange={(value) => pending || edit(input, value)}
            onEnter={submit}
          />
        ))}
    </Card>
  );
}

interface FieldProps {
  id: string;
  input: Input;
  value: string;
  problem?: string;
  onChange: (value: string) => void;
  onEnter: () => void;
}

function Field({ id, input, value, problem, onChange, onEnter }: FieldProps) {
  const control = {
    id,
    value,
    "aria-required": input.required,
    "aria-invalid": problem !== undefined,
    "aria-describedby": problem && `${id}-problem`,
    onChange: (change: ChangeEvent<{ value: string }>) => onChange(change.currentTarget.value),
  };
  const onKeyDown = ({ key, repeat, nativeEvent }: KeyboardEvent) => {
    if (key === "Enter" && !repeat && !nativeEvent.isComposing) onEnter();
  };
  return (
    <div className="field">
      <label htmlFor={id}>
        {input.label}
        {!input.required && (
          <span className="muted" aria-hidden="true">
            {" (optional)"}
          </span>
        )}
      </label>
      {input.options.length ? (
        <select {...control}>
          <option value="">Choose…</option>
          {input.options.map((option) => (
            <option key={option} value={option}>
              {option}
            </option>
          ))}
        </select>
      ) : input.kind === "multiline" ? (
        <textarea {...control} rows={3} />
      ) : input.kind === "date" ? (
        // Enter opens the calendar here.
        <input {...control} type="date" />
      ) : (
        // A field of type "number" would report whatever it cannot read as empty.
        <input {...control} inputMode={input.kind === "number" ? "decimal" : input.kind} onKeyDown={onKeyDown} />
      )}
      {problem && (
        <p id={`${id}-problem`} className="problem" role="alert">
          {problem}
        </p>
      )}
    </div>
  );
}

function focusFirstProblem() {
  document.querySelector<HTMLElement>('[aria-invalid="true"]')?.focus();
}

mount(Review);
