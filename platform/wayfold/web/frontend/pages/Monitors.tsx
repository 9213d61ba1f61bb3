/** The monitors of live streams, and the form that starts one. */
import { useState } from "preact/hooks";
import { leaveFor, useParameter } from "../address";
import { useAction, useApi } from "../api/hooks";
import type { Method } from "../api/methods";
import { post, withQuery } from "../api/requests";
import { moment, settings, whole } from "../format";
import { Dialog } from "../parts/Dialog";
import { Awaiting, Problem } from "../parts/states";
import "./companions/companions.css";
import { type Monitor, MonitorState, Watch } from "./companions/Watch";
import { Fields, type Values } from "./dashboard/Fields";

const COUNTS = { fixes: "Fixes", late: "Late", together: "Together", ended: "Ended" } as const;
const counts = Object.entries(COUNTS) as [keyof typeof COUNTS, string][];
const addressOf = (name: string) => withQuery("/monitors", { name });

function Start({ onClose }: { onClose: () => void }) {
  const form = useApi<{ parameters: Method & { required: string[] } }>("/monitor-options");
  const [name, setName] = useState("");
  const [values, setValues] = useState<Values>({});
  const { act, busy, error } = useAction();
  const start = () =>
    act(async () => {
      const typed = Object.entries(values).map(([key, all]) => [key, all.join().trim()]);
      await post("/monitors", { name, parameters: Object.fromEntries(typed.filter(([, text]) => text)) });
      leaveFor(addressOf(name));
    });
  const schema = form.value?.parameters;
  return (
    <Dialog title="Start a monitor" onClose={onClose}>
      <div class="parameters">
        <div>
          <b>Name</b>
          <input aria-label="Name" value={name} onInput={(event) => setName(event.currentTarget.value)} />
        </div>
      </div>
      {schema ? (
        <Fields
          fields={Object.entries(schema.properties).map(([key, field]) => [
            key,
            schema.required.includes(key) ? { ...field, default: "required" } : field,
          ])}
          values={values}
          onChange={(key, typed) => setValues({ ...values, [key]: typed })}
        />
      ) : (
        <Awaiting for={[form]} />
      )}
      <Problem error={error} />
      <button class="primary" disabled={!name || busy} onClick={start}>
        Start
      </button>
    </Dialog>
  );
}

function Listing() {
  const listed = useApi<Monitor[]>("/monitors", {
    pollWhile: (all) => all.some((one) => one.state === "running"),
  });
  const [starting, setStarting] = useState(false);
  return (
    <>
      <header class="page-heading">
        <h1>Monitors</h1>
        <div class="actions">
          <button class="primary" onClick={() => setStarting(true)}>
            Start a monitor…
          </button>
        </div>
      </header>
      <div class="panel scrolls">
        {!listed.value ? (
          <Awaiting for={[listed]} />
        ) : !listed.value.length ? (
          <p class="awaiting">A monitor watches a live stream of fixes for objects that travel together.</p>
        ) : (
          <table>
            <thead>
              <tr>
                <th>Monitor</th>
                <th>State</th>
                {counts.map(([, title]) => (
                  <th class="number">{title}</th>
                ))}
                <th>Last fed</th>
                <th>Parameters</th>
              </tr>
            </thead>
            <tbody>
              {listed.value.toReversed().map((one) => (
                <tr key={one.id}>
                  <td>
                    <a href={addressOf(one.name)}>{one.name}</a>
                  </td>
                  <td>
                    <MonitorState {...one} />
                  </td>
                  {counts.map(([count]) => (
                    <td class="number">{whole(one[count])}</td>
                  ))}
                  <td>{one.fed_at ? moment(one.fed_at) : "never"}</td>
                  <td class="quiet wraps">{settings(one.parameters)}</td>
                </tr>
              ))}
            </tbody>
          </table>
        )}
      </div>
      {starting && <Start onClose={() => setStarting(false)} />}
    </>
  );
}

export function Monitors() {
  const [name] = useParameter("name");
  return name ? <Watch name={name} /> : <Listing />;
}
