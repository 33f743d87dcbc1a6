import type { Catalog, StoredTable } from '../dialects/catalog';
import type { UniqueDescription } from '../dialects/description';
import type { Violation } from '../dialects/rejections';
import { wordsIn } from '../dialects/sql-text';
import type { TableRows } from './table-rows';

/** The rule of a table that the database rejected a row by. */
export interface BrokenRule {
  readonly content: TableRows;
  readonly kind: Violation['kind'];
  /** As in "the check positive (amount > 0)". */
  readonly title: string;
  /** Its SQL, and that of the functions and generated columns that it uses. */
  readonly sql: string;
  /** The model's names of the columns whose values might settle it, in the order in which it names them. */
  readonly columns: readonly string[];
}

/** A rule as the catalog has it. */
interface Listed {
  readonly title: string;
  readonly sql?: string;
  readonly columns?: readonly string[];
}

const MOST_BOUNDS_SHOWN = 3;

/** MySQL and MariaDB put the table's name before some names. */
function isNamed({ name }: { name: string }, { rule }: Violation, table: StoredTable): boolean {
  return rule === name || rule === `${table.bareName}.${name}`;
}

function checkOf(table: StoredTable, violation: Violation): Listed | undefined {
  const partitions = table.partitioning?.partitions ?? [];
  const own = partitions.filter(({ name }) => name === violation.table).flatMap(({ checks }) => checks);
  const check = [...own, ...table.checks, ...partitions.flatMap(({ checks }) => checks)].filter(
    (each) => isNamed(each, violation, table) || each.sql === violation.rule,
  );
  // A domain's check has one name in every column of that domain.
  const [first] = check;
  return (
    first && {
      title: `the check ${first.name && `${first.name} `}(${first.sql})`,
      sql: check.map(({ sql }) => sql).join('\n'),
    }
  );
}

function uniqueOf(table: StoredTable, violation: Violation): Listed | undefined {
  const inPartitions = table.partitioning?.partitions.flatMap(({ uniques }) => uniques) ?? [];
  const matches = (unique: UniqueDescription): boolean =>
    isNamed(unique, violation, table) ||
    unique.columns.toSorted().join() === violation.columns?.toSorted().join();
  const unique = [...table.uniques, ...inPartitions].find(matches);
  const columns = unique?.columns ?? table.primaryKey;
  const title = `${unique ? `the unique index ${unique.name}` : 'the key'} on (${columns.join(', ')})`;
  if (
    unique &&
    (unique.stricter ?? unique.where ?? (unique.nullsEqual?.length || inPartitions.includes(unique)))
  )
    return { title, columns, sql: [...(unique.expressions ?? []), unique.where ?? ''].join('\n') };
  // The model keeps a plain key distinct, though a collation may surprise it. Any other clash is with a row that is not ours.
  const isText = (name: string): boolean =>
    table.columns.some((each) => each.name === name && /char|text/.test(each.typeName));
  return { title, columns: columns.filter(isText) };
}

function partitionsOf({ partitioning }: StoredTable): Listed | undefined {
  if (!partitioning) return undefined;
  const { key, bounds = [] } = partitioning;
  const shown = [
    ...bounds.slice(0, MOST_BOUNDS_SHOWN),
    ...(bounds.length > MOST_BOUNDS_SHOWN ? [`${bounds.length - MOST_BOUNDS_SHOWN} more`] : []),
  ];
  return {
    title: `the partition bounds on ${key} (${shown.join(' or ') || 'there is no partition'})`,
    sql: [key, ...bounds].join('\n'),
  };
}

/** The triggers whose code has the function or the message that the database reports, or else all of them. */
function triggersOf(
  table: StoredTable,
  { rule }: Violation,
  message: string,
  catalog: Catalog,
): Listed | undefined {
  const all = table.triggers ?? [];
  const said = rule ?? message.replace(/^\w+: /, '');
  const raising = all.filter(({ body = '' }) => withRoutines(body, catalog).includes(said));
  const triggers = raising.length > 0 ? raising : all;
  const sql = [...triggers.map(({ body }) => body ?? ''), ...(table.triggerConditions ?? [])].join('\n');
  return triggers.length > 0
    ? { title: `the trigger ${triggers.map(({ name }) => name).join(' or ')}`, sql }
    : undefined;
}

/** The functions and types that some SQL uses. */
function functionsIn(sql: string): string[] {
  const names = sql.toLowerCase().match(/\b[a-z]\w*(?=\()|(?<=::)\w+/g) ?? [];
  return names.filter((name) => name !== 'text');
}

/**
 * An error inside a function names no rule, so any rule of the table may have called it. The likeliest are those that
 * use a function or a type which the message mentions.
 */
function anyRuleOf(table: StoredTable, triggers: Listed | undefined, message: string): Listed | undefined {
  const all = [
    ...table.checks.map(({ name, sql }) => ({ title: `the check ${name && `${name} `}(${sql})`, sql })),
    ...table.uniques.flatMap(({ name, expressions = [] }) =>
      expressions.map((sql) => ({ title: `the unique index ${name}`, sql })),
    ),
    ...table.exclusions.map(({ name, sql }) => ({ title: `the exclusion constraint ${name}`, sql })),
    ...table.columns.flatMap(({ name, generatedAs: sql }) =>
      sql === undefined ? [] : { title: `the generated column ${name}`, sql },
    ),
  ];
  if (all.length === 0) return triggers;
  const words = new Set(message.toLowerCase().split(/\W+/));
  // A part of a name counts too: "malformed JSON" points to `json_type`.
  const mentionsOf = (name: string): number =>
    words.has(name) ? Infinity : name.split('_').filter((part) => words.has(part)).length;
  const scores = all.map(({ sql }) => Math.max(0, ...functionsIn(sql).map(mentionsOf)));
  const rules = [
    ...all.filter((_, at) => scores[at] === Math.max(...scores)),
    ...(triggers ? [triggers] : []),
  ];
  return {
    title: `probably ${rules.map(({ title }) => title).join(' or ')}`,
    sql: rules.map(({ sql }) => sql).join('\n'),
  };
}

/** MariaDB lists no checks for a role with privileges on single tables, and no triggers for one without TRIGGER. */
function unlistedRule({ columns }: StoredTable, { kind, rule }: Violation): Listed | undefined {
  if (kind !== 'check' && kind !== 'trigger') return undefined;
  const title = `${rule === undefined ? `a ${kind}` : `the ${kind} ${rule}`}, which the catalog does not show`;
  return { title, columns: columns.map(({ name }) => name) };
}

function listedRule(
  table: StoredTable,
  violation: Violation,
  triggers: Listed | undefined,
  message: string,
): Listed | undefined {
  const { kind, rule, columns } = violation;
  switch (kind) {
    case 'check':
      return checkOf(table, violation);
    case 'unique':
      return uniqueOf(table, violation);
    case 'exclusion': {
      const exclusion = table.exclusions.find((each) => isNamed(each, violation, table));
      return (
        exclusion && { title: `the exclusion constraint ${rule} (${exclusion.sql})`, sql: exclusion.sql }
      );
    }
    case 'partition':
      return partitionsOf(table);
    case 'foreignKey':
      return {
        title: `the foreign key ${rule ?? (columns ? `on (${columns.join(', ')})` : 'of one of its columns')}`,
        columns: columns ?? table.foreignKeys.flatMap((key) => key.columns),
      };
    case 'notNull':
      return { title: `the NOT NULL on ${columns?.join(', ') ?? 'one of its columns'}`, columns };
    case 'trigger':
      return triggers ?? anyRuleOf(table, undefined, message);
    case 'value': {
      const column = table.columns.find(({ name }) => name === columns?.[0]);
      return column ? { title: `the type of ${column.name}`, columns } : anyRuleOf(table, triggers, message);
    }
  }
}

/** The SQL, and the bodies of the functions that it calls, directly or not. */
function withRoutines(sql: string, { routines }: Catalog): string {
  const texts = new Set([sql]);
  for (const text of texts) {
    const words = new Set(wordsIn(text).map((word) => word.toLowerCase()));
    for (const { name, kind, body } of routines)
      if (kind !== 'view' && body && words.has(name.toLowerCase())) texts.add(body);
  }
  return [...texts].join('\n');
}

function described(
  content: TableRows,
  kind: BrokenRule['kind'],
  listed: Listed,
  catalog: Catalog,
): BrokenRule {
  const byName = new Map([...content.target.columns].map(([name, column]) => [name.toLowerCase(), column]));
  const texts = [withRoutines(listed.sql ?? '', catalog)];
  const words = new Set(
    [...(listed.columns ?? []), ...wordsIn(texts[0] ?? '')].map((word) => word.toLowerCase()),
  );
  for (const word of words) {
    const sql = byName.get(word)?.stored.generatedAs;
    if (sql !== undefined) texts.push(sql);
    for (const inner of wordsIn(sql ?? '')) words.add(inner.toLowerCase());
  }
  const written = (names: Iterable<string>): string[] =>
    [...names]
      .flatMap((name) => byName.get(name)?.column ?? [])
      .flatMap(({ name, derived }) => (derived ? [] : name));
  // A trigger may read the row as a whole, or its code may be hidden from the role.
  const columns = kind === 'trigger' && written(words).length === 0 ? written(byName.keys()) : written(words);
  return { content, kind, title: listed.title, sql: texts.join('\n'), columns };
}

/** Finds the rule among those of the tables that were being written. Undefined if the catalog has none that fits. */
export function brokenRuleOf(
  violation: Violation,
  message: string,
  contents: readonly TableRows[],
  catalog: Catalog,
): BrokenRule | undefined {
  const named = contents.filter(({ target }) => target.stored.bareName === violation.table);
  const isElsewhere =
    named.length === 0 && catalog.tables.some(({ bareName }) => bareName === violation.table);
  const found = (named.length > 0 ? named : contents).flatMap((content) => {
    const { stored } = content.target;
    const triggers = triggersOf(stored, violation, message, catalog);
    const listed = isElsewhere ? undefined : listedRule(stored, violation, triggers, message);
    return {
      content,
      listed: listed ?? triggers ?? unlistedRule(stored, violation),
      isOwn: listed !== undefined && listed !== triggers,
    };
  });
  const best = found.find(({ isOwn }) => isOwn) ?? found.find(({ listed }) => listed);
  return (
    best?.listed && described(best.content, best.isOwn ? violation.kind : 'trigger', best.listed, catalog)
  );
}
