import { cannotRollBack, type EmulationContext, type RunSql } from '../../isolation';
import { syntax } from '../syntax';

const SEQUENCES = `
  SELECT c.oid::bigint::text AS id, format('%I.%I', n.nspname, c.relname) AS name, s.seqincrement::text AS step,
    has_sequence_privilege(c.oid, 'UPDATE') AS writable,
    has_sequence_privilege(c.oid, 'SELECT') AND has_schema_privilege(n.oid, 'USAGE') AS readable
  FROM pg_sequence s JOIN pg_class c ON c.oid = s.seqrelid JOIN pg_namespace n ON n.oid = c.relnamespace
  WHERE c.relpersistence <> 't'`;

interface Sequence {
  readonly id: string;
  readonly name: string;
  readonly step: string;
  readonly writable: boolean;
  readonly readable: boolean;
}

interface Position {
  readonly id: string;
  readonly last: string;
  readonly called: boolean;
}

async function positionsOf(run: RunSql, sequences: readonly Sequence[]): Promise<Map<string, Position>> {
  const selects = sequences.map(
    ({ id, name }) => `SELECT '${id}' AS id, last_value::text AS last, is_called AS called FROM ${name}`,
  );
  const rows = selects.length > 0 ? await run<Position>(selects.join(' UNION ALL ')) : [];
  return new Map(rows.map((row) => [row.id, row]));
}

/** Grows with each value that the sequence hands out, whichever way it counts. */
function progress({ step }: Sequence, { last, called }: Position): bigint {
  return (BigInt(last) + (called ? BigInt(step) : 0n)) * BigInt(step);
}

/**
 * Sends a statement that may call `setval`, which no rollback undoes. Its arguments can be any expression, so only
 * running it tells where a sequence goes. One that went backwards would repeat the keys of real rows: it is put back
 * at once, and the statement fails. `inStoredCode` says that the call may have more privileges than the role.
 */
export async function withoutRewinding(
  { run, withSavepoint }: EmulationContext,
  inStoredCode: boolean,
  send: () => Promise<unknown>,
): Promise<unknown> {
  const sequences = (await run<Sequence>(SEQUENCES)).filter(({ writable }) => writable || inStoredCode);
  const hidden = sequences.find(({ readable, writable }) => !readable || !writable);
  if (hidden)
    throw cannotRollBack(
      `This statement calls setval, and the role could not put back sequence ${hidden.name}`,
    );
  const before = await positionsOf(run, sequences);
  const refuseRewound = async (): Promise<void> => {
    const remaining = new Set((await run<Sequence>(SEQUENCES)).map(({ id, name }) => id + name));
    const after = await positionsOf(
      run,
      sequences.filter(({ id, name }) => remaining.has(id + name)),
    );
    const rewound = sequences.flatMap((sequence) => {
      const [old, now] = [before.get(sequence.id), after.get(sequence.id)];
      return old && now && progress(sequence, now) < progress(sequence, old) ? [{ ...sequence, ...old }] : [];
    });
    if (rewound.length === 0) return;
    const calls = rewound.map(
      ({ id, last, called }) => `setval(${id}::oid, ${syntax.literal(last)}, ${called})`,
    );
    await run(`SELECT ${calls.join(', ')}`);
    throw cannotRollBack(
      `This statement sets sequence ${rewound.map(({ name }) => name).join(', ')} backwards`,
    );
  };
  try {
    return await withSavepoint(async () => {
      const result = await send();
      await refuseRewound();
      return result;
    });
  } catch (error) {
    // A statement that fails may have moved a sequence first.
    await refuseRewound();
    throw error;
  }
}
