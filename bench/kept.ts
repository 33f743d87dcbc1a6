import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { DataSource } from 'typeorm';
import { cli, measure, secondsOf, solverCalls, type Command } from './command';
import { atMost, type Target } from './targets';

const SOURCE = `const { DataSource, EntitySchema } = require('typeorm');
const id = { type: 'int', primary: true };
const account = { type: 'many-to-one', target: 'account', joinColumn: { name: 'account_id' }, nullable: false };
module.exports = new DataSource({
  type: 'sqljs',
  location: 'bank.sqlite',
  entities: [
    new EntitySchema({ name: 'account', columns: { id, name: { type: 'varchar', length: 80 } } }),
    new EntitySchema({ name: 'payment', columns: { id, amount: { type: 'int' } }, relations: { account } }),
  ],
});`;

const PAYMENTS = 'SELECT * FROM payment p JOIN account a ON a.id = p.account_id';
const CASES = [
  { name: 'any account', steps: [{ search: 'SELECT * FROM payment WHERE amount > 5', count: '= 2' }] },
  { name: 'one account', steps: [{ search: `${PAYMENTS} WHERE a.name = 'Account 321'`, count: '>= 1' }] },
];

/** Writes a project whose accounts are real rows, and returns the command that solves it. */
async function bank(checkout: string, accounts: number): Promise<Command> {
  const folder = join(checkout, `bank-${accounts}`);
  mkdirSync(folder);
  const config = { dataSource: 'source.cjs', scenarios: ['model.json'], keep: ['account'] };
  writeFileSync(join(folder, 'typeorm-scenarios.config.cjs'), `module.exports = ${JSON.stringify(config)};`);
  writeFileSync(join(folder, 'source.cjs'), SOURCE);
  writeFileSync(join(folder, 'model.json'), JSON.stringify({ cases: CASES }));
  const source = await new DataSource({ type: 'sqljs' }).initialize();
  await source.query('CREATE TABLE account (id int PRIMARY KEY, name varchar(80) NOT NULL)');
  await source.query(
    'CREATE TABLE payment (id int PRIMARY KEY, account_id int NOT NULL REFERENCES account, amount int NOT NULL)',
  );
  await source.query(
    `WITH RECURSIVE numbers (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < ?)
     INSERT INTO account SELECT n, 'Account ' || n FROM numbers`,
    [accounts],
  );
  await source.sqljsManager.saveDatabase(join(folder, 'bank.sqlite'));
  await source.destroy();
  return cli(checkout, ['solve', '--fresh'], folder);
}

/** Prints the time to solve beside a small and a large kept table. */
export async function benchKeptRows(checkout: string): Promise<Target[]> {
  const [few, many] = measure(await bank(checkout, 500), await bank(checkout, 50_000));
  if (few.status !== 0 || many.status !== 0) throw new Error(`A case has no state:\n${many.stderr}`);
  console.table({
    '500 kept rows': { seconds: secondsOf(few), calls: solverCalls(few) },
    '50,000 kept rows': { seconds: secondsOf(many), calls: solverCalls(many) },
  });
  return [atMost('100 times the kept rows: times the time', many.seconds / few.seconds, 2)];
}
