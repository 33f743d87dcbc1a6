import type { QueryRunner } from 'typeorm';
import { hasIrreversible, reachOf, type Reach } from '../../database/reach';
import { readCatalog } from '../../dialects';
import type { Catalog, StoredTable } from '../../dialects/catalog';
import { isToken, outlineOf, type Command } from '../../dialects/commands';
import { cannotRollBack, type IsolationRules } from '../../dialects/isolation';
import { select } from '../../dialects/syntax';
import { entry, memo } from '../../model/memo';

/** Adds code or tables that the catalog would have to list. */
const CHANGES_CATALOG =
  /\b(?:create|alter|import) (?:\w+ ){0,3}(?:function|procedure|routine|trigger|rule|view|extension|foreign (?:table|schema))\b|\brename to\b/;

/** Enough of a statement to hold the name of the table that it writes to. */
const HEAD_LENGTH = 400;

/** An application repeats its statements, but one that puts values into them makes any number. */
const MAX_REMEMBERED = 2000;

/** What a statement may do besides what it says. */
type Effects = Pick<Reach, 'code' | 'irreversible'>;

const NO_EFFECTS: Effects = { code: [] };

const indexOf = memo((catalog: Catalog) => ({
  irreversible: hasIrreversible(catalog),
  hasCode: catalog.routines.length > 0 || catalog.tables.some(({ triggers }) => triggers?.length),
  effects: new Map<string, Effects>(),
}));

function effectsOf(catalog: Catalog, sql: string): Effects {
  const { irreversible, hasCode, effects } = indexOf(catalog);
  if (!irreversible && !hasCode) return NO_EFFECTS;
  if (effects.size > MAX_REMEMBERED) effects.clear();
  return entry(effects, sql, () => {
    const reach = reachOf(catalog, sql);
    return { code: reach.code, irreversible: irreversible ? reach.irreversible : undefined };
  });
}

/** The SQL without the texts that are only values, so that no word in one is taken for a statement. */
function withoutValues(sql: string, commands: readonly Command[]): string {
  const runsText = (command: Command): boolean =>
    isToken(command[0], 'do') ||
    command.some((token) => isToken(token, 'prepare') || isToken(token, 'execute'));
  if (commands.some(runsText)) return sql;
  let [result, from] = ['', 0];
  for (const { kind, start, end } of commands.flat()) {
    // Under MySQL's ANSI_QUOTES, what stands in double quotes is a name.
    if (kind !== 'text' || sql[start] === '"') continue;
    result += `${sql.slice(from, start)}''`;
    from = end;
  }
  return result + sql.slice(from);
}

/** Knows the database's routines, views and triggers, and so what a statement does besides what it says. */
export class StoredCode {
  /** The database's own catalog, and those of other databases that this test has named. */
  private catalogs: Catalog[];
  private stale = false;
  private loadWrites = new Set<string>();
  private testWrites = new Set<string>();

  private constructor(
    private readonly runner: QueryRunner,
    private readonly rules: IsolationRules,
    private readonly initial: Catalog,
    private readonly databases: readonly string[],
  ) {
    this.catalogs = [initial];
  }

  static async read(runner: QueryRunner, rules: IsolationRules): Promise<StoredCode> {
    const rows = rules.databases ? await select<{ name: string }>(runner, rules.databases.list) : [];
    const databases = rows.map(({ name }) => name);
    return new StoredCode(runner, rules, await readCatalog(runner), databases);
  }

  startLoad(): void {
    this.loadWrites = new Set();
  }

  noteLoad(sql: string): void {
    this.loadWrites.add(sql.slice(0, HEAD_LENGTH));
  }

  startTest(): void {
    this.catalogs = [this.initial];
    this.stale = false;
    this.testWrites = new Set();
  }

  /** Throws if the SQL may write something that no rollback undoes. Otherwise gives the bodies that it may run. */
  async admit(sql: string, commands: readonly Command[]): Promise<string[]> {
    if (this.stale) this.catalogs = [await readCatalog(this.runner)];
    this.stale = false;
    await this.readNamedDatabases(commands);
    const statement = withoutValues(sql, commands);
    const effects = this.catalogs.map((catalog) => effectsOf(catalog, statement));
    for (const { irreversible } of effects)
      if (irreversible) throw cannotRollBack(`This statement was refused: ${irreversible}`);
    this.stale = commands.some((command) => CHANGES_CATALOG.test(outlineOf(command)));
    this.testWrites.add(statement);
    return effects.flatMap(({ code }) => code);
  }

  writtenTables(): ReadonlySet<StoredTable> {
    const statements = [...this.loadWrites, ...this.testWrites];
    return new Set(
      this.catalogs.flatMap((catalog) => statements.flatMap((sql) => [...reachOf(catalog, sql).tables])),
    );
  }

  private async readNamedDatabases(commands: readonly Command[]): Promise<void> {
    const { runner, rules } = this;
    if (!rules.databases) return;
    const named = new Set(
      commands.flatMap((command) =>
        command
          .filter((_, at) => command[at + 1]?.text === '.' || command[at - 1]?.text === 'use')
          .map(({ text }) => text.toLowerCase()),
      ),
    );
    for (const name of this.databases.filter((each) => named.has(each.toLowerCase()))) {
      if (this.catalogs.some(({ home }) => home === name)) continue;
      const all = await select<{ name: string; current: unknown }>(runner, rules.databases.list);
      const current = all.find((each) => Number(each.current) === 1);
      // A catalog is that of the connection's current database.
      await runner.query(rules.databases.use(name));
      try {
        this.catalogs.push(await readCatalog(runner));
      } finally {
        if (current) await runner.query(rules.databases.use(current.name));
      }
    }
  }
}
