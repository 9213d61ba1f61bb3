/** A form for a method's parameters, made from their JSON schema. Several values make a sweep. */
import { toggled } from "../../address";
import { type Field, METHODS } from "../../api/methods";

export type Values = Record<string, string[]>;

interface Props {
  fields: [string, Field][];
  values: Values;
  onChange: (name: string, values: string[]) => void;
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

export function MethodChoice(props: { value: string; onChange: (method: string) => void }) {
  return (
    <select
      aria-label="Method"
      value={props.value}
      onChange={(event) => props.onChange(event.currentTarget.value)}
    >
      {Object.entries(METHODS).map(([name, { title }]) => (
        <option value={name}>{title}</option>
      ))}
    </select>
  );
}

export function Fields({ fields, values, onChange }: Props) {
  return (
    <div class="parameters">
      {fields.map(([name, field]) => {
        const chosen = values[name] ?? (field.default == null ? [] : [String(field.default)]);
        const options = field.type === "boolean" ? ["true", "false"] : (field.enum ?? field.anyOf?.[0].enum);
        return (
          <div role="group" aria-label={field.title}>
            <b>{field.title}</b>
            {options ? (
              <div class="row">
                {options.map((option) => (
                  <label>
                    <input
                      type="checkbox"
                      checked={chosen.includes(option)}
                      onChange={() => onChange(name, ticked(toggled(chosen, option)))}
                    />
                    {option}
                  </label>
                ))}
              </div>
            ) : (
              <input
                aria-label={field.title}
                placeholder={String(field.default ?? "automatic")}
                value={values[name]?.join(",") ?? ""}
                onInput={({ currentTarget: { value } }) => onChange(name, value ? value.split(",") : [])}
              />
            )}
            <small class="quiet">{field.description}</small>
          </div>
        );
      })}
    </div>
  );
}
