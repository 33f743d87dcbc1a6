import { bearsOn, meetsConditionalValidators, tablesReachedBy } from '../analyze/relevance';
import { columnsOfRule, withAssumptions, type AnyRule } from '../model/assumptions';
import type { Case, Hashable, Model, Step } from '../model/case';
import { memo } from '../model/memo';
import type { Plan, Unsolved } from '../model/plan';
import type { Check, Column, ForeignKey, Table, Unique } from '../model/schema';
import type { DialectName } from '../model/semantics';
import { collapseWhitespace } from '../model/text';
import { digest } from './digest';
import { misreadCollations } from './misread-collations';
import {
  asSet,
  canonical,
  recordColumn,
  recordField,
  recordInput,
  recordRule,
  recordStep,
} from './recording';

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

/**
 * Kept rows often hold the time or random ids of a migration's run, so only their number counts. A rule counts the
 * same whether it is certain or assumed, which may depend on whether the database has its tables yet.
 */
function tableInFull(table: Table): string {
  const { name, columns, primaryKey, uniques, foreignKeys, checks, kept, given } = withAssumptions(table);
  const isLasting = ({ incidental }: Check | Unique): boolean => !incidental;
  const rules = [uniques.filter(isLasting), foreignKeys, checks.filter(isLasting)];
  const parts = [
    asSet(Array.from(columns.values(), recordColumn)),
    ...rules.map((some) => asSet(some.map(recordRule))),
  ];
  return digest(canonical([name, primaryKey, parts, (kept ?? given)?.length]));
}

/** The table as the first release read it, with what model files have added. Undefined if it left the table out. */
function asFirstRead(table: Table): Table | undefined {
  if (!table.readings) return table;
  const { first, current } = table.readings();
  const added = <Rule>(all: readonly Rule[], read: readonly Rule[]): Rule[] =>
    all.filter((rule) => !read.includes(rule));
  const columnOf = (column: Column): Column =>
    (column === current.columns.get(column.name) && first?.columns.get(column.name)) || column;
  return (
    first && {
      ...first,
      columns: new Map(Array.from(table.columns, ([name, column]) => [name, columnOf(column)])),
      uniques: [...first.uniques, ...added(table.uniques, current.uniques)],
      foreignKeys: [...first.foreignKeys, ...added(table.foreignKeys, current.foreignKeys)],
      checks: [...first.checks, ...added(table.checks, current.checks)],
    }
  );
}

/** What the first release took for certain of a table, and is not. A misread column stands as a rule on it. */
const misreadingsOf = memo((table: Table): AnyRule[] => {
  const first = asFirstRead(table);
  if (!first) return [];
  const rulesOf = ({ uniques, foreignKeys, checks }: Table): (Unique | ForeignKey | Check)[] => [
    ...uniques,
    ...foreignKeys,
    ...checks,
  ];
  const certain = new Set(asSet(rulesOf(table).map(recordRule)));
  const values = (column: Column): string => canonical(recordField(column));
  const columns = [...first.columns.values()]
    .filter((column) => values(column) !== values(table.columns.get(column.name) ?? column))
    .map((column) => ({ column: column.name, rule: { name: values(column), accepts: () => true } }));
  return [...rulesOf(first).filter((rule) => !certain.has(canonical(recordRule(rule)))), ...columns];
});

/**
 * Version 1, of the first release, hashed how steps and problems are worded for users. Version 2 does not. New digests
 * are of version 2, and a stored one may be of either.
 */
type Version = 1 | 2;

const VERSIONS: readonly Version[] = [2, 1];

function stepAsWorded(step: Step): Hashable {
  if (step.kind === 'guard') return collapseWhitespace(step.text);
  const { op, value } = step.count;
  return [collapseWhitespace(step.text), op, value.kind === 'constant' ? value.value : null];
}

function digestOfSteps({ inputs }: Case, steps: readonly Hashable[]): string {
  const declared = inputs.filter((input) => !input.captured).map(({ name, domain }) => [name, domain.kind]);
  return digest(canonical([asSet(declared), steps]));
}

const caseAsWritten: Readonly<Record<Version, (each: Case) => string>> = {
  1: memo((each) => digestOfSteps(each, each.steps.map(stepAsWorded))),
  2: memo((each) =>
    digestOfSteps(
      each,
      each.steps.map(({ written }) => written).filter((written) => written !== undefined),
    ),
  ),
};

/**
 * A digest of what the case means. For an infeasible case it also covers the doubtful rules that bear on it. So a
 * proof that may have used a rule is made again when that rule turns out to be misread, or not to be enforced.
 * The same goes for a collation, and for a validator that may not apply.
 */
export function caseInFull(
  each: Case,
  model: Model,
  reason: Unsolved['reason'] | undefined,
  version: Version = 2,
): string {
  const { inputs, steps, unsupported } = each;
  const problem = unsupported && (version === 1 ? unsupported.cause : 'unsupported');
  const doubts = (reason === 'infeasible' ? tablesReachedBy(each, model.schema) : []).flatMap((table) =>
    misreadingsOf(table)
      .filter(bearsOn(each, table))
      .map((rule) => [table.name, columnsOfRule(rule).toSorted()]),
  );
  const collations = reason === 'infeasible' ? misreadCollations(each) : [];
  const validators =
    reason === 'infeasible' && meetsConditionalValidators(each, model.schema) ? ['validators'] : [];
  return digest(
    canonical([
      asSet(inputs.map(recordInput)),
      steps.map(recordStep),
      problem,
      ...asSet(doubts),
      ...collations,
      ...validators,
    ]),
  );
}

/** Whether the case is written as it was when the plan was solved. */
export function isWrittenAsStored(each: Case, stored: Fingerprint): boolean {
  return VERSIONS.some((version) => stored.cases.get(each.name) === caseAsWritten[version](each));
}

/** Whether an unsolved case means what it did when the plan was solved. */
export function meansAsStored(
  each: Case,
  stored: Fingerprint,
  model: Model,
  reason?: Unsolved['reason'],
): boolean {
  return VERSIONS.some(
    (version) => stored.unsolved.get(each.name) === caseInFull(each, model, reason, version),
  );
}

function digestsOf(tables: readonly Table[]): Pick<Fingerprint, 'names' | 'schema'> {
  const names = tables.flatMap((table) =>
    Array.from(table.columns.keys(), (column) => `${table.name}.${column}`),
  );
  return {
    names: digest(canonical(asSet(names))),
    schema: digest(canonical(asSet(tables.map(tableInFull)))),
  };
}

export const schemaFingerprint = memo(
  ({ schema, dialect }: Model): Omit<Fingerprint, 'cases' | 'unsolved'> => {
    const tables = [...schema.values()];
    const generators = tables.flatMap((table) =>
      [...table.columns.values()]
        .filter((column) => column.generate)
        .map(
          ({ name, generatorSource = '' }) =>
            [`${table.name}.${name}`, digest(collapseWhitespace(generatorSource))] as const,
        ),
    );
    return { dialect: dialect?.name, ...digestsOf(tables), generators: new Map(generators) };
  },
);

/** The digests that the first release gave the schema. */
export const firstReleaseDigests = memo(({ schema }: Model) =>
  digestsOf([...schema.values()].flatMap((table) => asFirstRead(table) ?? [])),
);

/** A case that has not changed keeps its digest from `old`, whatever its version, and so its line in the plan. */
export function fingerprintOf(model: Model, plan: Plan, old?: Fingerprint): Fingerprint {
  const writtenOf = (each: Case): string =>
    (old && isWrittenAsStored(each, old) && old.cases.get(each.name)) || caseAsWritten[2](each);
  const reasons = new Map(plan.unsolved.map(({ name, reason }) => [name, reason]));
  return {
    ...schemaFingerprint(model),
    cases: new Map(model.cases.map((each) => [each.name, writtenOf(each)])),
    unsolved: new Map(
      model.cases
        .filter(({ name }) => reasons.has(name))
        .map((each) => [each.name, caseInFull(each, model, reasons.get(each.name))]),
    ),
  };
}
