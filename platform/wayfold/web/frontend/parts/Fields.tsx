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

/** A control with its title and a line of help. */
export const Entry = (props: { title: string; help?: string; children: ComponentChildren }) => (
  <div class="entry">
    <b>{props.title}</b>
    {props.children}
    <small class="quiet">{props.help}</small>
  </div>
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
  return (
    <>
      {fields.map(([name, field]) => {
        const chosen = values[name] ?? (field.default == null ? [] : [String(field.default)]);
        const options = field.type === "boolean" ? ["true", "false"] : (field.enum ?? field.anyOf?.[0].enum);
        return (
          <Entry title={titled(name)} help={field.description}>
            {options ? (
              <div class="row" role="group" aria-label={titled(name)}>
                {options.map((option) => (
                  <label>
                    <input
                      type="checkbox"
                      checked={chosen.includes(option)}
                      onChange={() => onChange({ ...values, [name]: ticked(toggled(chosen, option)) })}
                    />
                    {option}
                  </label>
                ))}
              </div>
            ) : (
              <input
                aria-label={titled(name)}
                placeholder={String(field.default ?? "automatic")}
                value={values[name]?.join(",") ?? ""}
                onInput={({ currentTarget: { value } }) =>
                  onChange({ ...values, [name]: value ? value.split(",") : [] })
                }
              />
            )}
          </Entry>
        );
      })}
    </>
  );
}
