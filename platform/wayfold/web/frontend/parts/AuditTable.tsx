/** Entries of the audit log. */
import type { Loaded } from "../api/hooks";
import type { Schemas } from "../api/requests";
import { moment, settings } from "../format";
import { Table } from "./Table";

export function AuditTable({ log }: { log: Loaded<Schemas["AuditEntry"][]> }) {
  return (
    <Table
      from={log}
      rows={log.value}
      empty="Nothing is recorded here."
      columns={[
        { title: "Time", cell: (entry) => moment(entry.time) },
        { title: "Actor", cell: (entry) => entry.actor },
        { title: "Action", cell: (entry) => entry.action },
        { title: "Subject", cell: (entry) => entry.subject },
        {
          title: "Details",
          class: "wraps quiet",
          cell: ({ details: { parameters, ...details } }) =>
            settings({ ...details, ...(parameters as object) }),
        },
      ]}
    />
  );
}
