// A button that changes something, and the hub's answer beside it. A viewer sees no such button.

import { type MouseEvent, type ReactNode, useContext, useState } from "react";
import { useMe } from "../hub/session";
import { Failure } from "./Panel";
import { notePress, useHasJustChanged } from "./presses";
import { Row } from "./Steady";

interface ActionProps {
  onPress: () => void;
  disabled: boolean;
  /** What it decides on. When that changes, the button rests for a moment and withdraws its confirmation. */
  shown?: string;
  /** For what cannot be undone: the words on a second button, which opens below. */
  confirm?: string;
  children: string;
}

export function Action({ onPress, disabled, shown = "", confirm, children }: ActionProps) {
  const { keep, isOver } = useContext(Row);
  const [armedFor, setArmedFor] = useState<string>();
  const isOff = useHasJustChanged(shown) || disabled || isOver;
  if (!useMe().canWrite) return null;

  const isArmed = armedFor === shown && !isOff;
  const pressing = (effect: () => void) => (event: MouseEvent) => {
    notePress(event.currentTarget);
    keep();
    effect();
  };
  const act = () => {
    setArmedFor(undefined);
    onPress();
  };
  return (
    <>
      <button
        className="button"
        disabled={isOff}
        aria-expanded={confirm ? isArmed : undefined}
        onClick={pressing(confirm ? () => setArmedFor(shown) : act)}
      >
        {children}
      </button>
      {isArmed && (
        <div className="confirmation">
          <button className="button danger" onClick={pressing(act)}>
            {confirm}
          </button>
          <button className="button quiet" onClick={pressing(() => setArmedFor(undefined))}>
            Back
          </button>
        </div>
      )}
    </>
  );
}

interface OutcomeProps {
  error: Error | null;
  warnings?: string[];
  children?: ReactNode;
}

export function Outcome({ error, warnings = [], children }: OutcomeProps) {
  return (
    <>
      <Failure error={error} />
      {children && <output className="said">{children}</output>}
      {warnings.map((warning) => (
        <output key={warning} className="warning">
          {warning}
        </output>
      ))}
    </>
  );
}
