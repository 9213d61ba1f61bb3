/** A form for a method's parameters, made from their JSON schema. Several values make a sweep. */
import type { ComponentChildren } from "preact";
import { toggled } from "../address";
import { type Field, METHOD_NAMES, METHODS, QUESTIONS } from "../api/methods";
import { titled } from "../format";
import { Select } from "./controls";

export type Values = Record<string, string[]>;

interface Props {
  fields: [string, Field][];
  values: Values;
  onChange: (values: Values) => void;
}

/** With nothing ticked, one empty value stands in, so that the default is not ticked again at once. */
const ticked = (options: string[]) => (options.some(Boolean) ? options.filter(Boolean) : [""]);

/** The values that were given, as the API takes them, and how many trials they make. */
export function sweepOf(values: Values) {
  const typed = Object.entries(values).map(
    ([name, all]) => [name, all.map((one) => one.trim()).filter(Boolean)] as const,
  );
  const parameters = Object.fromEntries(typed.filter(([, all]) => all.length));
  return { parameters, trials: Object.values(parameters).reduce((count, all) => count * all.length, 1) };
}

type EntryProps = { title: string; help?: string; children: ComponentChildren };
type Typed = { value: string; onChange: (text: string) => void; placeholder?: string };

/** A control with its title and a line of help. */
export const Entry = (props: EntryProps) => (
  <div class="entry">
    <b>{props.title}</b>
    {props.children}
    <small class="quiet">{props.help}</small>
  </div>
);

export const TextEntry = ({
  value,
  onChange,
  placeholder,
  ...entry
}: Omit<EntryProps, "children"> & Typed) => (
  <Entry {...entry}>
    <input
      aria-label={entry.title}
      placeholder={placeholder}
      value={value}
      onInput={(event) => onChange(event.currentTarget.value)}
    />
  </Entry>
);

export const MethodChoice = (props: { value: string; onChange: (method: string) => void }) => (
  <Entry title="Method" help={METHODS[props.value].description}>
    <Select
      {...props}
      label="Method"
      options={METHOD_NAMES.map((name) => [
        name,
        [METHODS[name].title, QUESTIONS[name]].filter(Boolean).join(": "),
      ])}
    />
  </Entry>
);

export function Fields({ fields, values, onChange }: Props) {
  const entries = fields.map(([name, field]) => {
    const about = { title: titled(name), help: field.description };
    const set = (to: string[]) => onChange({ ...values, [name]: to });
    const options = field.type === "boolean" ? ["true", "false"] : (field.enum ?? field.anyOf?.[0].enum);
    if (!options) {
      const [value, placeholder] = [values[name]?.join(",") ?? "", String(field.default ?? "automatic")];
      return (
        <TextEntry {...{ ...about, value, placeholder }} onChange={(to) => set(to ? to.split(",") : [])} />
      );
    }
    const chosen = values[name] ?? (field.default == null ? [] : [String(field.default)]);
    return (
      <Entry {...about}>
        <div class="row" role="group" aria-label={about.title}>
          {options.map((option) => (
            <label>
              <input
                type="checkbox"
                checked={chosen.includes(option)}
                onChange={() => set(ticked(toggled(chosen, option)))}
              />
              {option}
            </label>
          ))}
        </div>
      </Entry>
    );
  });
  return <>{entries}</>;
}
