/** Controls that change what a page shows. Those that take a `name` keep their value under it in the address. */
import type { ComponentProps } from "preact";
import { setParameter, useFlag, useParameter } from "../address";
import { rounded, titled } from "../format";

type Value = string | number;

interface SelectProps {
  label: string;
  /** Whether the label shows, and is not only read aloud. */
  labelled?: boolean;
  value: Value | null | undefined;
  options: readonly (Value | readonly [value: Value, title: string, disabled?: boolean])[];
  onChange: (value: string) => void;
}

export const Select = ({ label, labelled, value, options, onChange }: SelectProps) => (
  <label>
    {labelled && label}
    <select aria-label={label} value={value ?? ""} onChange={(event) => onChange(event.currentTarget.value)}>
      {options.map((option) => {
        const [own, title, disabled] = typeof option === "object" ? option : [option, option];
        return (
          <option key={own} value={own} disabled={disabled}>
            {title}
          </option>
        );
      })}
    </select>
  </label>
);

/** `resets` is the parameter that pages through the results. */
export function Search(props: { name: string; placeholder: string; resets?: string }) {
  const [text, setText] = useParameter(props.name);
  return (
    <input
      type="search"
      aria-label={titled(props.name)}
      placeholder={props.placeholder}
      value={text ?? ""}
      onInput={(event) => {
        setText(event.currentTarget.value);
        if (props.resets) setParameter(props.resets, null);
      }}
    />
  );
}

interface NumberProps extends Pick<ComponentProps<"input">, "min" | "max" | "step" | "aria-label"> {
  value: number;
  onChange: (value: number) => void;
}

export const NumberInput = ({ onChange, ...input }: NumberProps) => (
  <input {...input} type="number" onChange={({ currentTarget: { value } }) => value && onChange(+value)} />
);

interface FlagProps {
  name: string;
  title?: string;
  children: string;
}

export function Checkbox({ name, title, children }: FlagProps) {
  const [on, toggle] = useFlag(name);
  return (
    <label title={title}>
      <input type="checkbox" checked={on} onChange={toggle} /> {children}
    </label>
  );
}

/** A button that stays pressed, as maps have them. */
export function Toggle({ name, ...button }: FlagProps) {
  const [on, toggle] = useFlag(name);
  return <button {...button} aria-pressed={on} onClick={toggle} />;
}

export function ZoneChoice() {
  const [zone, setZone] = useParameter("timezone");
  const zones = new Set(["UTC", zone ?? "UTC", ...Intl.supportedValuesOf("timeZone")]);
  return <Select label="Time zone" labelled value={zone ?? "UTC"} options={[...zones]} onChange={setZone} />;
}

interface RadiusProps {
  value: number;
  /** The slider is logarithmic, from a fraction of this to a multiple. */
  usual: number;
  reach: number;
  unit: string;
  onChange: (radius: number) => void;
}

export const RadiusSlider = ({ value, usual, reach, unit, onChange }: RadiusProps) => (
  <label class="radius">
    Radius
    <input
      type="range"
      aria-label="Radius"
      min={-1}
      max={1}
      step={0.02}
      value={Math.log(value / usual) / Math.log(reach)}
      onInput={(event) => onChange(+(usual * reach ** event.currentTarget.valueAsNumber).toPrecision(3))}
    />
    <output>
      {rounded(value)} {unit}
    </output>
  </label>
);
