import { useNumber, useParameter } from "../address";
import { useApi } from "../api/hooks";
import { type Schemas, withQuery } from "../api/requests";
import { AuditTable } from "../parts/AuditTable";
import { Awaiting } from "../parts/states";

const PAGE = 100;

export function Audit() {
  const [subject, setSubject] = useParameter("subject");
  const [before, setBefore] = useNumber("before");
  const log = useApi<Schemas["AuditEntry"][]>(withQuery("/audit", { subject, before, limit: PAGE }));
  function search(name: string) {
    setSubject(name);
    setBefore(null);
  }
  return (
    <>
      <header class="page-heading">
        <h1>Audit log</h1>
        <input
          type="search"
          aria-label="Subject"
          placeholder="A run or a dataset"
          value={subject ?? ""}
          onInput={(event) => search(event.currentTarget.value)}
        />
        <div class="actions">
          <button disabled={before === null} onClick={() => setBefore(null)}>
            Newest
          </button>
          <button disabled={log.value?.length !== PAGE} onClick={() => setBefore(log.value!.at(-1)!.id)}>
            Older
          </button>
        </div>
      </header>
      <div class="panel">{log.value ? <AuditTable entries={log.value} /> : <Awaiting for={[log]} />}</div>
    </>
  );
}
