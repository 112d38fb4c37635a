/** Where a person writes to the model, or calls a tool in its place. */

import { useState } from "react";
import { argumentsOf, type Field, fieldsOf } from "./arguments";
import { send, shownInTranscript, type Snapshot } from "./backend";

const MESSAGE = "";

export function Composer({ snapshot }: { snapshot: Snapshot }) {
  const [picked, pick] = useState(MESSAGE);
  const { model, offered } = snapshot;
  const tool = offered.find(({ name }) => name === picked) ?? (model ? undefined : offered[0]);
  if (!tool && !model) return <p className="composer quiet">This app offers the model no tools.</p>;
  const fields = tool ? fieldsOf(tool) : [];

  function submit(form: HTMLFormElement) {
    const typed = new FormData(form);
    if (tool) {
      send("call_for_model", { tool: tool.name, arguments: argumentsOf(fields, typed) }).catch(shownInTranscript);
    } else {
      send("say", { text: String(typed.get("message")) }).then(() => form.reset(), shownInTranscript);
    }
  }

  return (
    <div className="composer">
      <header>
        <select aria-label="Tool" value={tool?.name ?? MESSAGE} onChange={(event) => pick(event.target.value)}>
          {model && <option value={MESSAGE}>Write to the model</option>}
          {offered.map(({ name }) => (
            <option key={name}>{name}</option>
          ))}
        </select>
        <small title={tool?.description}>{tool ? tool.description : model}</small>
      </header>
      <form
        key={tool?.name}
        onSubmit={(event) => {
          event.preventDefault();
          submit(event.currentTarget);
        }}
      >
        {!tool && <input name="message" aria-label="Message" placeholder="Message" autoComplete="off" required />}
        {fields.map((field) => (
          <Argument key={field.name} field={field} />
        ))}
        <button className="primary">{tool ? "Call" : "Send"}</button>
      </form>
    </div>
  );
}

function Argument({ field: { name, description, hint, isRequired, choices } }: { field: Field }) {
  return (
    <label title={description}>
      <small>{name}</small>
      {choices ? (
        <select name={name} required={isRequired}>
          {!isRequired && <option value="">default</option>}
          {choices.map((choice) => (
            <option key={choice}>{choice}</option>
          ))}
        </select>
      ) : (
        <input name={name} placeholder={hint} required={isRequired} autoComplete="off" />
      )}
    </label>
  );
}
