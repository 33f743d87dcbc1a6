import type { QueryRunner } from 'typeorm';
import { dialectOf } from '../dialects';
import type { Catalog } from '../dialects/catalog';
import type { DriverError, Violation } from '../dialects/rejections';
import type { Domain } from '../model/domain';
import type { Problem } from '../model/problem';
import { isFailedQuery } from '../typeorm/queries';
import { brokenRuleOf, type BrokenRule } from './broken-rule';
import { Disagreement } from './disagreement';
import type { TableRows } from './table-rows';
import { attempt } from './transaction';

/** What is known of a failed insert. */
export interface InsertFailure {
  readonly error: DriverError;
  readonly contents: readonly TableRows[];
  readonly violation: Violation | undefined;
  readonly rule: BrokenRule | undefined;
  /** The rule was checked after all the rows were written. */
  readonly deferred: boolean;
  /** The role lacks a privilege. */
  readonly denied: boolean;
}

/** The config's options that bound a column. */
function boundsOf({ kind }: Domain): string | undefined {
  if (kind === 'string') return 'minLength: ..., maxLength: ...';
  return kind === 'opaque' || kind === 'boolean' ? undefined : 'min: ..., max: ...';
}

/** How to give the rule's columns values that it takes. */
function advice({ content: { table, target }, kind, columns }: BrokenRule): string[] {
  const settings = columns.flatMap((name) => {
    const { column, mapped } = target.named.get(name) ?? {};
    const property = mapped?.metadata && `${target.metadata?.name}.${mapped.metadata.propertyPath}`;
    return column
      ? { name: `${table}.${name}`, property: property ?? name, bounds: boundsOf(column.domain) }
      : [];
  });
  const [first] = settings;
  if (!first) return [];
  const option = (setting: string): string => `columns: { ${JSON.stringify(first.name)}: { ${setting} } }`;
  const properties = settings.map(({ property }) => property).join(' or ');
  return [
    `Give ${settings.map(({ name }) => name).join(' or ')} values that it takes:`,
    ...(first.bounds
      ? [`- a range: @Range(min, max) on ${properties}, or in the config file ${option(first.bounds)}`]
      : []),
    `- a generator: @Generate(({ faker, index }) => ...) on ${properties}, or in the config file ${option('generate: ({ faker, index }) => ...')}`,
    ...(kind === 'partition' ? ['Or create a partition for the row.'] : []),
  ];
}

function grantAdvice(contents: readonly TableRows[]): string {
  const tables = [...new Set(contents.map(({ target }) => target.stored.sql))].join(', ');
  return `Grant the role what it lacks, as with GRANT INSERT ON ${tables} TO <role>. Row-level security must admit the rows too.`;
}

function problemOf({ error, contents, rule, denied }: InsertFailure, notes: readonly string[]): Problem {
  const tables = (rule ? [rule.content] : contents).map(({ table }) => table);
  const lines = [
    ...(error.detail === undefined ? [] : [error.detail]),
    ...(rule ? [`The rule is ${rule.title}.`, ...notes, ...advice(rule)] : []),
    ...(denied ? [grantAdvice(contents)] : []),
  ];
  return {
    place: rule?.content.target.named.get(rule.columns[0] ?? '')?.column.place,
    cause: `The database rejected the rows of ${[...new Set(tables)].join(', ')}: ${error.message}`,
    fix: lines.join('\n  ') || undefined,
  };
}

/** The database refused to insert rows. */
export class Rejection extends Disagreement {
  /** Not enumerable, since test runners print and send an error's properties. */
  readonly #failure: InsertFailure;

  constructor(failure: InsertFailure, problems: readonly Problem[] = [problemOf(failure, [])]) {
    super(problems);
    this.#failure = failure;
  }

  get failure(): InsertFailure {
    return this.#failure;
  }

  override with(more: readonly Problem[]): Rejection {
    return new Rejection(this.failure, [...this.problems, ...more]);
  }

  /** With these sentences about its rule. */
  noting(notes: readonly string[]): Rejection {
    return new Rejection(this.failure, [problemOf(this.failure, notes)]);
  }
}

/** For `catch`: a failed query becomes the `Rejection` of these rows. */
export function rejectRows(
  runner: QueryRunner,
  contents: readonly TableRows[],
  catalog: Catalog,
  deferred = false,
): (error: unknown) => never {
  return (error) => {
    if (!isFailedQuery(error)) throw error;
    const { rejections, storage } = dialectOf(runner);
    const violation = rejections.violationOf(error);
    const rule = violation && brokenRuleOf(violation, error.message, contents, catalog);
    throw new Rejection({ error, contents, violation, rule, deferred, denied: storage.isDenied(error) });
  };
}

/**
 * Does the work behind a savepoint, and gives its rejection by a rule, if any. Any other failure is thrown, and so is
 * one that ended the transaction, after which nothing may be tried again.
 */
export async function rejectionOf(
  runner: QueryRunner,
  work: () => Promise<unknown>,
  success: 'keep' | 'undo' = 'keep',
): Promise<Rejection | undefined> {
  const outcome = await attempt(runner, work, success);
  if ('result' in outcome) return undefined;
  if (outcome.error instanceof Rejection && outcome.error.failure.rule) return outcome.error;
  throw outcome.error;
}
