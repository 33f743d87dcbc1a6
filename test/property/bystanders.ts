import fc from 'fast-check';
import type { DataSource } from 'typeorm';
import type { DialectName } from '../../src/model/semantics';
import { databaseNameOf, shopGrants, triggerSql } from '../database/side-effects';
import type { Scratch } from '../support/databases';

const KINDS = {
  postgres: ['plain', 'partitioned', 'behind a policy', 'elsewhere'],
  mysql: ['plain', 'plain', 'elsewhere', 'elsewhere', 'without transactions'],
  sqlite: ['plain'],
} as const;

/** Tables are picked by a number, modulo those that there are. */
export function surroundings(dialect: DialectName) {
  const table = fc.record({
    kind: fc.constantFrom<(typeof KINDS)[DialectName][number]>(...KINDS[dialect]),
    parent: fc.nat(9),
    onDelete: fc.constantFrom('CASCADE', 'CASCADE', 'SET NULL', 'RESTRICT'),
    granted: fc.boolean(),
  });
  const trigger = fc.record({
    on: fc.nat(9),
    event: fc.constantFrom('INSERT', 'DELETE', 'UPDATE'),
    target: fc.nat(9),
    action: fc.constantFrom('update', 'delete', 'insert'),
    deferred: fc.boolean(),
  });
  return fc.record({
    tables: fc.array(table, { minLength: 1, maxLength: 3 }),
    triggers: fc.array(trigger, { maxLength: 2 }),
    role: fc.constantFrom('owner', ...(dialect === 'sqlite' ? [] : ['all tables', 'some tables'])),
  });
}

type Shape = ReturnType<typeof surroundings> extends fc.Arbitrary<infer Value> ? Value : never;

/** Real rows have ids from here on. Triggers insert rows with ids below it. */
const FIRST_REAL = 1000;

/** Tables with no entity around the shop's, each with real rows. */
export class Surroundings {
  private readonly tables;
  private readonly elsewhere: string;
  private nextId = FIRST_REAL;

  constructor(
    private readonly scratch: Scratch,
    private readonly shape: Shape,
  ) {
    const isMysql = scratch.dialect === 'mysql';
    const home = isMysql ? `${databaseNameOf(scratch)}.` : '';
    this.elsewhere = isMysql ? `${databaseNameOf(scratch)}_other` : 'other';
    const parents = [`${home}customer`, `${home}purchase`];
    this.tables = shape.tables.map((table, at) => {
      const name = `${table.kind === 'elsewhere' ? `${this.elsewhere}.` : home}bystander_${at}`;
      const parent = parents[table.parent % parents.length]!;
      if (table.kind !== 'without transactions') parents.push(name);
      return { ...table, name, parent };
    });
  }

  setUp() {
    const { dialect } = this.scratch;
    const tables = this.tables.flatMap(({ name, kind, parent, onDelete }) => {
      const create = `CREATE TABLE ${name} (id int PRIMARY KEY, owner int, amount int`;
      const key = `FOREIGN KEY (owner) REFERENCES ${parent} (id) ON DELETE ${onDelete}`;
      const made = {
        plain: [`${create}, ${key})`],
        elsewhere: [`${create}, ${key})`],
        'without transactions': [`${create}) ENGINE = MyISAM`],
        'behind a policy': [
          `${create}, ${key})`,
          `ALTER TABLE ${name} ENABLE ROW LEVEL SECURITY`,
          `CREATE POLICY few ON ${name} USING (id < ${FIRST_REAL})`,
        ],
        partitioned: [
          `${create}) PARTITION BY RANGE (id)`,
          `CREATE TABLE ${name}_all PARTITION OF ${name} DEFAULT`,
          `ALTER TABLE ${name}_all ADD ${key}`,
        ],
      };
      return [...made[kind], `INSERT INTO ${name} VALUES (${this.nextId++}, NULL, 5)`];
    });
    const triggers = this.shape.triggers.flatMap(({ on, event, target, action, deferred }, at) => {
      // A trigger leads only to a later table, so that none fires itself.
      const index = target % this.tables.length;
      const earlier = this.tables.slice(0, index).filter(({ kind }) => kind !== 'elsewhere');
      const sources = ['customer', 'purchase', ...earlier.map(({ name }) => name)];
      const { name } = this.tables[index]!;
      const body = {
        update: `UPDATE ${name} SET amount = amount + 1`,
        delete: `DELETE FROM ${name}`,
        insert: `INSERT INTO ${name} SELECT coalesce(max(id), 0) + 1, NULL, 0 FROM ${name} WHERE id < ${FIRST_REAL}`,
      };
      return triggerSql(
        dialect,
        `trigger_${at}`,
        `AFTER ${event} ON ${sources[on % sources.length]}`,
        body[action],
        deferred,
      );
    });
    return [...(dialect === 'sqlite' ? [] : [`CREATE SCHEMA ${this.elsewhere}`]), ...tables, ...triggers];
  }

  tearDown() {
    if (this.scratch.dialect !== 'mysql') return [];
    return ['SET foreign_key_checks = 0', `DROP DATABASE IF EXISTS ${this.elsewhere}`];
  }

  private isGranted({ granted, kind }: (typeof this.tables)[number]) {
    // MySQL lets no role learn of triggers without the privilege, nor undo a write to a table that it cannot list.
    return this.shape.role !== 'some tables' || granted || kind === 'without transactions';
  }

  /** Undefined for the owner. */
  grants() {
    const { dialect } = this.scratch;
    if (this.shape.role === 'owner') return undefined;
    const own = this.tables.filter((table) => this.isGranted(table)).map(({ name }) => name);
    const privileges = this.shape.role === 'all tables' ? 'ALL' : 'SELECT, INSERT, UPDATE, DELETE';
    const more = [...own, 'customer', 'purchase'].map((name) => `${privileges} ON ${name}`);
    return [...shopGrants(dialect), ...more, ...(dialect === 'postgres' ? ['USAGE ON SCHEMA other'] : [])];
  }

  /** Adds one that refers to a row of its parent table, if that has any. Large numbers add none. */
  async addRealRow(admin: DataSource, index: number) {
    const table = this.tables[index];
    if (table)
      await admin
        .query(`INSERT INTO ${table.name} SELECT ${this.nextId++}, min(id), 5 FROM ${table.parent}`)
        .catch(() => undefined);
  }

  /** With whether each one's parent exists, unless MySQL hides the key from the role (see docs/seeding.md). */
  async realRows(admin: DataSource) {
    const found: Record<string, unknown> = {};
    for (const table of this.tables) {
      const isHidden =
        this.scratch.dialect === 'mysql' && !this.isGranted(table) && table.onDelete !== 'RESTRICT';
      const hasKey = table.kind !== 'without transactions' && !isHidden;
      const parents = hasKey ? `(SELECT count(*) FROM ${table.parent} p WHERE p.id = t.owner)` : '0';
      found[table.name] = await admin.query(
        `SELECT t.*, ${parents} AS parents FROM ${table.name} t WHERE id >= ${FIRST_REAL} ORDER BY id`,
      );
    }
    return found;
  }
}
