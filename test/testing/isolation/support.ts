import { expect } from 'chai';
import { Column, Entity, PrimaryGeneratedColumn, type DataSource, type EntityManager } from 'typeorm';
import { dialectOf } from '../../../src/dialects';
import { Isolation } from '../../../src/testing/isolation/isolation';
import type { Sandbox } from '../../../src/testing/isolation/sandbox';
import type { TestDatabase } from '../../support/databases';

@Entity('note')
export class Note {
  @PrimaryGeneratedColumn() id!: number;
  @Column({ length: 40, unique: true }) text!: string;
  @Column({ default: 0 }) likes!: number;
}

export const failure = (work: Promise<unknown>) =>
  work.then(
    () => expect.fail('It succeeded'),
    (error: Error) => error.message,
  );

export const textsIn = async ({ manager }: { manager: EntityManager }) =>
  (await manager.find(Note)).map((note) => note.text).sort();

/** The real database holds `real`, and the state `state` instead. Both must survive each test. */
export function isolated(database: TestDatabase) {
  const context = {} as { app: DataSource; sandbox: Sandbox; isolation: Isolation };
  const load = () =>
    context.sandbox.load(async ({ manager }) => {
      await manager.delete(Note, { text: 'real' });
      await manager.insert(Note, { text: 'state' });
    });
  before(() => database.dataSource.manager.insert(Note, { text: 'real' }));
  beforeEach(async () => {
    context.app = database.dataSource;
    context.isolation = new Isolation(context.app, dialectOf(context.app));
    context.sandbox = await context.isolation.enter();
    await load();
  });
  /** Ends one test and starts another. Says whether the state was kept. */
  const nextTest = async () => {
    context.sandbox = await context.isolation.enter();
    const kept = await context.sandbox.reset();
    if (!kept) await load();
    return kept;
  };
  afterEach(async () => {
    await nextTest();
    expect(await textsIn(context.app)).to.deep.equal(['state']);
    await context.isolation.leave();
    expect(await textsIn(context.app)).to.deep.equal(['real']);
  });
  return {
    context,
    nextTest,
    query: (sql: string, parameters?: unknown[]) => context.app.query(sql, parameters),
    /** The first cell of the answer. */
    value: async (sql: string, manager = context.app.manager) =>
      Object.values((await manager.query(sql))[0])[0],
    refuses: async (sql: string, cause = '') =>
      expect(await failure(context.app.query(sql)), sql)
        .to.include("mode: 'commit'")
        .and.include(cause),
    add: (text: string, manager = context.app.manager) => manager.save(Note, { text }),
    holds: async (...texts: string[]) =>
      expect(await textsIn(context.app)).to.deep.equal([...texts, 'state'].sort()),
  };
}
