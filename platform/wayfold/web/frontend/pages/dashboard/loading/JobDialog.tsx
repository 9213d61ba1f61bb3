/** The frame that loading and preparing share: options beside a preview, and a name to store under. */
import type { ComponentChildren } from "preact";
import { useEffect, useRef } from "preact/hooks";
import { useApi } from "../../../api/hooks";
import type { Schemas } from "../../../api/requests";
import { Problem, State } from "../../../parts/states";

export type Options = Record<string, string | boolean>;

interface OptionProps {
  of: "ingest" | "prepare";
  values: Options;
  onChange: (values: Options) => void;
}

/** Returns a function that draws one option. It is labelled as messages name it, and explained by the server. */
export function useOptions({ of, values, onChange }: OptionProps) {
  const schemas = useApi<Schemas["OptionSchemas"]>("/options");
  const fields = schemas.value?.[of].properties as Record<string, { description: string }> | undefined;
  return (name: string, automatic = "", choices?: string[]) => {
    const change = (to: string) => {
      const others = Object.entries(values).filter(([other]) => other !== name);
      onChange(Object.fromEntries(to.trim() ? [...others, [name, to.trim()]] : others));
    };
    return (
      <label class="option" key={name} title={fields?.[name].description}>
        <span>{name.replaceAll("_", "-")}</span>
        <input
          list={choices && `choices-${name}`}
          placeholder={automatic}
          defaultValue={String(values[name] ?? "")}
          onChange={(event) => change(event.currentTarget.value)}
        />
        {choices && (
          <datalist id={`choices-${name}`}>
            {choices.map((choice) => (
              <option value={choice} />
            ))}
          </datalist>
        )}
      </label>
    );
  };
}

interface Props {
  title: string;
  /** What is under way, if anything. */
  work?: Parameters<typeof State>[0]["work"];
  error?: string | null;
  name: string;
  onName: (name: string) => void;
  /** Further controls beside the name. */
  naming?: ComponentChildren;
  action: string;
  ready: boolean;
  onSubmit: () => void;
  onClose: () => void;
  children: ComponentChildren;
}

export function JobDialog(props: Props) {
  const dialog = useRef<HTMLDialogElement>(null);
  useEffect(() => dialog.current!.showModal(), []);
  return (
    <dialog class="preview job" ref={dialog} aria-label={props.title} onClose={() => props.onClose()}>
      <header>
        <h2>{props.title}</h2>
        <p>{props.work && <State work={props.work} />}</p>
        <label>
          Name
          <input value={props.name} onInput={(event) => props.onName(event.currentTarget.value)} />
        </label>
        {props.naming}
        <button onClick={() => props.onClose()}>Cancel</button>
        <button class="primary" disabled={!props.ready || !props.name.trim()} onClick={props.onSubmit}>
          {props.action}
        </button>
      </header>
      <Problem error={props.error} />
      <div class="job-parts">{props.children}</div>
    </dialog>
  );
}
