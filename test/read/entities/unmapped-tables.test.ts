import { expect } from 'chai';
import { Entity, PrimaryGeneratedColumn, Tree, TreeChildren, TreeParent } from 'typeorm';
import { commitGroup } from '../../../src/database/seed';
import { solve } from '../../../src/solve/solve';
import { counting, dump, failureOf, runAll, suiteOf } from '../../database/support';
import { describeDatabases } from '../../support/databases';
import { readFlow } from '../scenarios/support';

@Entity()
@Tree('closure-table')
class Team {
  @PrimaryGeneratedColumn() id!: number;
  @TreeParent() parent!: Team | null;
  @TreeChildren() children!: Team[];
}

describeDatabases('a table with no entity', { entities: [Team] }, (database) => {
  before(() =>
    runAll(
      database.dataSource,
      'CREATE TABLE auditor (id int PRIMARY KEY, name varchar(20) NOT NULL)',
      `CREATE TABLE audit (id int PRIMARY KEY, score int NOT NULL CHECK (score > 90),
         team_id int NOT NULL, auditor_id int NOT NULL,
         FOREIGN KEY (team_id) REFERENCES team (id), FOREIGN KEY (auditor_id) REFERENCES auditor (id))`,
      'CREATE TABLE score (id int PRIMARY KEY)',
      'INSERT INTO score VALUES (7)',
    ),
  );
  const searching = (search: string) =>
    suiteOf(database.dataSource, { cases: [counting('rows', search, '= 2')] });

  it('is seeded with its parents if a model file searches it, and the others are left alone', async () => {
    const suite = await searching('SELECT id, score FROM audit WHERE score < 95');
    expect([...suite.model.schema.keys()]).to.have.members(['team', 'audit', 'auditor']);
    const { groups } = await solve(suite.model, { jobs: 1 });
    await commitGroup(suite, groups[0]!, { reset: true });
    const { audit, score } = await dump(database.dataSource);
    expect(audit).to.have.length(2);
    expect(score).to.deep.equal(['{"id":7}']);
  });

  it('is offered for a mistyped name', async () => {
    expect((await failureOf(searching('SELECT * FROM audits'))).message).to.include('Did you mean "audit"?');
  });

  it('is refused as such if it is a closure table', async () => {
    const { message } = await failureOf(searching('SELECT * FROM team_closure'));
    expect(message).to.include('team_closure is the closure table of team: it has no entity');
  });

  it('is named as a closure table in a scenario too', async () => {
    const { model } = await readFlow(database.dataSource, ({ db }) =>
      db.query(Team, 'team').innerJoin('team_closure', 'link', 'link.id_ancestor = team.id').some(),
    );
    expect(model.cases[0]?.unsupported?.cause).to.include('Searching the closure table team_closure');
  });
});
