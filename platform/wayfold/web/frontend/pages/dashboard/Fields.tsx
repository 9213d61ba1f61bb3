/** A form for a method's parameters, made from their JSON schema. Several values make a sweep. */
import { toggled } from "../../address";

export interface Field {
  title: string;
  description: string;
  default: unknown;
  type?: string;
  enum?: string[];
  stage?: string;
}

export type Values = Record<string, string[]>;

interface Props {
  fields: [string, Field][];
  values: Values;
  onChange: (name: string, values: string[]) => void;
}

/** With nothing ticked, one empty value stands in, so that the default is not ticked again at once. */
const ticked = (options: string[]) => (options.some(Boolean) ? options.filter(Boolean) : [""]);

export function Fields({ fields, values, onChange }: Props) {
  return (
    <div class="parameters">
      {fields.map(([name, field]) => {
        const chosen = values[name] ?? [String(field.default)];
        const options = field.type === "boolean" ? ["true", "false"] : field.enum;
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
