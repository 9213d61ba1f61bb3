/** The options of loading and of preparing, as inputs. */
import { useApi } from "../../api/hooks";
import type { Schemas } from "../../api/requests";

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
