/** The monitors of live streams, and the form that starts one. */
import { useState } from "preact/hooks";
import { leaveFor, useParameter } from "../../address";
import { useApi } from "../../api/hooks";
import type { Method } from "../../api/methods";
import { post, withQuery } from "../../api/requests";
import { moment, settings, titled, whole } from "../../format";
import { FormDialog } from "../../parts/Dialog";
import { Fields, sweepOf, TextEntry, type Values } from "../../parts/Fields";
import { Heading } from "../../parts/layout";
import { Awaiting } from "../../parts/states";
import { Table } from "../../parts/Table";
import { type Monitor, MonitorState, Watch } from "./Watch";

const addressOf = (name: string) => withQuery("/monitors", { name });

function Start() {
  const form = useApi<{ parameters: Method & { required: string[] } }>("/monitor-options");
  const [name, setName] = useState("");
  const [values, setValues] = useState<Values>({});
  async function start() {
    const typed = Object.entries(sweepOf(values).parameters).map(([key, all]) => [key, all.join()]);
    await post("/monitors", { name, parameters: Object.fromEntries(typed) });
    leaveFor(addressOf(name));
  }
  const schema = form.value?.parameters;
  return (
    <FormDialog
      opener="Start a monitor"
      button={{ class: "primary" }}
      title="Start a monitor"
      submit="Start"
      does={start}
    >
      <TextEntry title="Name" placeholder="required" value={name} onChange={setName} />
      {schema ? (
        <Fields
          fields={Object.entries(schema.properties).map(([key, field]) => [
            key,
            schema.required.includes(key) ? { ...field, default: "required" } : field,
          ])}
          values={values}
          onChange={setValues}
        />
      ) : (
        <Awaiting for={[form]} />
      )}
    </FormDialog>
  );
}

function Listing() {
  const listed = useApi<Monitor[]>("/monitors", {
    pollWhile: (all) => all.some((one) => one.state === "running"),
  });
  return (
    <>
      <Heading
        title="Monitors"
        about="A monitor watches a live stream of fixes for objects that travel together."
      >
        <Start />
      </Heading>
      <div class="panel">
        <Table
          from={listed}
          rows={listed.value?.toReversed()}
          empty="No monitor has been started."
          keyOf={(one) => one.id}
          columns={[
            { title: "Monitor", cell: ({ name }) => <a href={addressOf(name)}>{name}</a> },
            { title: "State", cell: (one) => <MonitorState {...one} /> },
            ...(["fixes", "late", "together", "ended"] as const).map((count) => ({
              title: titled(count),
              number: (one: Monitor) => whole(one[count]),
            })),
            { title: "Last fed", cell: (one) => (one.fed_at ? moment(one.fed_at) : "never") },
            { title: "Parameters", class: "quiet wraps", cell: (one) => settings(one.parameters) },
          ]}
        />
      </div>
    </>
  );
}

export function Monitors() {
  const [name] = useParameter("name");
  return name ? <Watch name={name} /> : <Listing />;
}
