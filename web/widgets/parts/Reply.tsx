import { Button } from "@iacp/handoff";
import { useState } from "react";
import type { Answered } from "../generated";

interface Props {
  question: number;
  options: string[];
  draft?: string;
  pending: Answered | null;
  onAnswer: (answer: Answered) => void;
}

/** A button for each option, or a field for the person's own words. */
export function Reply({ question, options, draft = "", pending, onAnswer }: Props) {
  const suggested = options.find((option) => option.toLowerCase() === draft.trim().toLowerCase());
  const [text, setText] = useState(suggested ? "" : draft);
  const [isWriting, setWriting] = useState(!options.length || text !== "");
  const sending = pending?.question === question ? pending : null;
  const send = () => onAnswer({ question, text });
  return (
    <div className="reply">
      {options.length > 0 && (
        <div className="choices">
          {options.map((choice) => (
            <Button
              key={choice}
              variant={choice === suggested ? "primary" : "secondary"}
              settles
              isBusy={sending?.choice === choice}
              onClick={() => onAnswer({ question, choice })}
            >
              {choice}
            </Button>
          ))}
          {!isWriting && (
            <Button className="quiet" onClick={() => setWriting(true)}>
              Write instead
            </Button>
          )}
        </div>
      )}
      {isWriting && (
        <div className="field writing">
          <textarea
            aria-label="Your answer"
            placeholder="Your answer"
            rows={1}
            value={text}
            onChange={({ target }) => setText(target.value)}
          />
          <Button variant="primary" settles disabled={!text.trim()} isBusy={!!sending && !sending.choice} onClick={send}>
            Send
          </Button>
        </div>
      )}
    </div>
  );
}
