/** Named tokens, for admins to list, make and revoke. */
import { useState } from "preact/hooks";
import { useApi } from "../api/hooks";
import { path, post, type Schemas } from "../api/requests";
import type { Role } from "../api/roles";
import { moment } from "../format";
import { Action } from "../parts/Action";
import { Select } from "../parts/controls";
import { Dialog, FormDialog } from "../parts/Dialog";
import { Entry, TextEntry } from "../parts/Fields";
import { Heading } from "../parts/layout";
import { Message } from "../parts/states";
import { Table } from "../parts/Table";

const ROLES: Record<Role, string> = {
  viewer: "Sees and exports everything, and changes nothing",
  analyst: "Also loads data, starts runs and monitors, and deletes",
  admin: "Also purges, and makes and revokes tokens",
};

function Create({ onMade }: { onMade: (made: Schemas["NewToken"]) => void }) {
  const [name, setName] = useState("");
  const [role, setRole] = useState<Role>("viewer");
  const [days, setDays] = useState("");
  async function create() {
    onMade(await post("/tokens", { name: name.trim(), role, days: days.trim() || null }));
    setName("");
  }
  return (
    <FormDialog
      opener="Create a token"
      button={{ class: "primary" }}
      title="Create a token"
      submit="Create"
      does={create}
    >
      <TextEntry
        title="Name"
        help="Its holder, as the audit log will name them"
        value={name}
        onChange={setName}
      />
      <Entry title="Role" help={ROLES[role]}>
        <Select
          label="Role"
          value={role}
          options={Object.keys(ROLES)}
          onChange={(one) => setRole(one as Role)}
        />
      </Entry>
      <TextEntry title="Days" placeholder="until it is revoked" value={days} onChange={setDays} />
    </FormDialog>
  );
}

export function Tokens() {
  const listed = useApi<Schemas["Token"][]>("/tokens");
  const [made, setMade] = useState<Schemas["NewToken"] | null>(null);
  const revoking = ({ name, state }: Schemas["Token"]) =>
    state !== "revoked" && (
      <Action
        needs="admin"
        aria-label={`Revoke ${name}`}
        confirm={`Revoke ${name}? Whoever uses it is signed out at once.`}
        does={() => post(path`/tokens/${name}/revoke`).then(listed.reload)}
      >
        Revoke
      </Action>
    );
  return (
    <>
      <Heading title="Tokens" about="A token signs a colleague or a program in, with a role.">
        <Create onMade={(token) => (setMade(token), listed.reload())} />
      </Heading>
      <div class="panel">
        <Table
          from={listed}
          rows={listed.value?.toReversed()}
          empty={
            <Message text="There are no named tokens yet. The one that `wayfold up` prints is not listed." />
          }
          keyOf={(one) => one.name + one.created_at}
          columns={[
            { title: "Name", cell: (one) => one.name },
            { title: "Role", cell: (one) => one.role },
            { title: "State", cell: ({ state }) => <span class={`state ${state}`}>{state}</span> },
            { title: "Made", cell: (one) => `${moment(one.created_at)} by ${one.created_by}` },
            {
              title: "Ends",
              cell: ({ revoked_at, expires_at }) => {
                const end = revoked_at ?? expires_at;
                return end ? moment(end) : "never";
              },
            },
            { number: revoking },
          ]}
        />
      </div>
      {made && (
        <Dialog title={`The token of ${made.name}`} dismiss="Done" onClose={() => setMade(null)}>
          <div class="stack">
            <p>
              Copy it now: it is not stored, and is never shown again. Its holder pastes it into the sign-in
              page at {location.origin}.
            </p>
            <input
              aria-label="Secret"
              class="secret"
              readOnly
              autofocus
              value={made.token}
              onFocus={(event) => event.currentTarget.select()}
            />
          </div>
        </Dialog>
      )}
    </>
  );
}
