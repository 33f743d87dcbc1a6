import { expect } from 'chai';
import { Column, Entity, In, PrimaryColumn } from 'typeorm';
import { describeDatabases } from '../../support/databases';
import { eachPath, Nothing } from './each-path';
import { readFlow, type Body } from './support';

@Entity()
class Ticket {
  @PrimaryColumn() id!: number;
  @Column('simple-enum', { enum: [0, 1, 2] }) priority!: number;
  @Column('simple-enum', { enum: [1, 2, 3] }) stage!: number;
}

const BY_NUMBER: Record<string, Body<Nothing>> = {
  'a filter': ({ db }) => db.one(Ticket, { priority: 2 }),
  'a list': ({ db }) => db.one(Ticket, { priority: In([2]) }),
  'a parameter': ({ db }) => db.query(Ticket, 't').where('t.priority = :p', { p: 2 }).one(),
  'a literal on the left': ({ db }) => db.query(Ticket, 't').where('2 = t.priority').one(),
  'an SQL list': ({ db }) =>
    db
      .query(Ticket, 't')
      .where('t.priority IN (:...p)', { p: [0, 2] })
      .one(),
  'a symbol': ({ db }) => db.one(Ticket, { priority: db.one(Ticket, { stage: 2 }).stage }),
};

describeDatabases('enums of numbers', { entities: [Ticket], dialects: ['mysql'] }, (database) => {
  for (const [title, body] of Object.entries(BY_NUMBER)) {
    it(`names the number in ${title}, which MySQL takes for a position`, async () => {
      const [only] = (await readFlow(database.dataSource, body, Nothing)).model.cases;
      expect(only?.unsupported?.cause).to.contain('Comparing the enum Ticket.priority with a number');
      expect(only?.unsupported?.fix).to.contain('1 finds the member 0');
    });
  }

  it('solves for text, and for a number where members and positions agree', () =>
    eachPath(
      database,
      Nothing,
      ({ db }) => db.one<object>(Ticket, { priority: '2', stage: 3 }),
      async ({ manager }) => {
        expect((await manager.find(Ticket))[0]).to.include({ priority: 2, stage: 3 });
      },
    ));
});
