import type { Case, Model, Step } from '../model/case';
import { memo } from '../model/memo';
import type { Plan } from '../model/plan';
import type { Table } from '../model/schema';
import type { DialectName } from '../model/semantics';
import { compareText } from '../model/text';
import { digest } from './digest';

/** What a plan was solved for. Names map to digests. */
export interface Fingerprint {
  /** Absent for model files with tables of their own. */
  readonly dialect?: DialectName | undefined;
  /** The names of tables and columns, which are the same on every dialect. */
  readonly names: string;
  /** The schema in full, on this dialect. */
  readonly schema: string;
  /** By `table.column`. */
  readonly generators: ReadonlyMap<string, string>;
  /** Each case as it was written, which is the same on every dialect. */
  readonly cases: ReadonlyMap<string, string>;
  /** Each unsolved case in full. A solved one needs no such digest, since the evaluator re-checks it. */
  readonly unsolved: ReadonlyMap<string, string>;
}

/** These differ from one machine to the next, or when lines move, while the meaning stays. */
const UNHASHED_KEYS = new Set(['place', 'text', 'collation', 'generatorSource']);

/** A text that is the same for equal data, whatever the order of its keys. */
function canonical(data: unknown): string {
  if (Array.isArray(data)) return `[${data.map(canonical).join()}]`;
  if (typeof data === 'bigint') return `${data}n`;
  if (typeof data !== 'object' || data === null) return JSON.stringify(data) ?? '';
  const entries = Object.entries(data).filter(
    ([key, value]) => !UNHASHED_KEYS.has(key) && value !== undefined && typeof value !== 'function',
  );
  return `{${entries
    .map(([key, value]) => `${key}:${canonical(value)}`)
    .sort(compareText)
    .join()}}`;
}

function asSet(items: Iterable<unknown>): string[] {
  return [...new Set(Array.from(items, canonical))].sort(compareText);
}

/** Kept rows often hold the time or random ids of a migration's run, so only their number counts. */
function tableInFull({ name, columns, primaryKey, uniques, foreignKeys, checks, kept }: Table): string {
  const parts = [columns.values(), uniques, foreignKeys, checks].map(asSet);
  return digest(canonical([name, primaryKey, parts, kept?.length]));
}

/** Line endings and indentation carry no meaning. */
function collapseWhitespace(text: string): string {
  return text.replace(/\s+/g, ' ').trim();
}

function stepAsWritten(step: Step): unknown {
  if (step.kind === 'guard') return collapseWhitespace(step.text);
  const { op, value } = step.count;
  return [collapseWhitespace(step.text), op, value.kind === 'constant' ? value.value : null];
}

export const caseAsWritten = memo(({ inputs, steps }: Case): string => {
  const declared = inputs.filter((input) => !input.captured).map(({ name, domain }) => [name, domain.kind]);
  return digest(canonical([asSet(declared), steps.map(stepAsWritten)]));
});

export function caseInFull({ inputs, steps, unsupported }: Case): string {
  return digest(canonical([asSet(inputs), steps, unsupported?.cause]));
}

export const schemaFingerprint = memo(
  ({ schema, dialect }: Model): Omit<Fingerprint, 'cases' | 'unsolved'> => {
    const tables = [...schema.values()];
    const columns = tables.flatMap((table) =>
      Array.from(table.columns.values(), (column) => [`${table.name}.${column.name}`, column] as const),
    );
    const generators = columns
      .filter(([, column]) => column.generate)
      .map(([name, column]) => [name, digest(collapseWhitespace(column.generatorSource ?? ''))] as const);
    return {
      dialect: dialect?.name,
      names: digest(canonical(asSet(columns.map(([name]) => name)))),
      schema: digest(canonical(asSet(tables.map(tableInFull)))),
      generators: new Map(generators),
    };
  },
);

export function fingerprintOf(model: Model, plan: Plan): Fingerprint {
  const unsolved = new Set(plan.unsolved.map(({ name }) => name));
  return {
    ...schemaFingerprint(model),
    cases: new Map(model.cases.map((each) => [each.name, caseAsWritten(each)])),
    unsolved: new Map(
      model.cases.filter(({ name }) => unsolved.has(name)).map((each) => [each.name, caseInFull(each)]),
    ),
  };
}
