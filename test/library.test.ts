import { expect } from 'chai';
import { Column, Entity, MoreThan, PrimaryGeneratedColumn } from 'typeorm';
import { Case, Scenario, seed, solve, type Path } from '../src';
import { describeDatabases } from './support/databases';
import { CHECKOUT, succeeded, useProjects } from './support/project';

@Entity()
class Parcel {
  @PrimaryGeneratedColumn() id!: number;
  @Column('int') grams!: number;
}

@Scenario()
class Parcels {
  @Case()
  heavy({ db }: Path) {
    db.count(Parcel, { grams: MoreThan(900) }, 2);
  }

  @Case()
  light({ db }: Path) {
    db.none(Parcel, { grams: MoreThan(900) });
  }
}

describeDatabases('the library', { entities: [Parcel] }, (database) => {
  const scenarios = [Parcels];
  const heavy = () => database.dataSource.getRepository(Parcel).countBy({ grams: MoreThan(900) });

  it('solves, and changes no database', async () => {
    const { states, unsolved } = await solve(database.dataSource, { scenarios });
    expect(states.map(({ rows }) => rows.parcel?.length ?? 0)).to.have.members([0, 2]);
    expect(unsolved).to.deep.equal([]);
    expect(await heavy()).to.equal(0);
  });

  it("seeds a case's state, and leaves the data source connected", async () => {
    const { cases } = await seed(database.dataSource, { scenarios, case: 'Parcels.heavy' });
    expect(cases.map(({ name }) => name)).to.deep.equal(['Parcels.heavy']);
    expect(await heavy()).to.equal(2);
  });

  it('refuses bad options', async () => {
    const error: unknown = await solve(database.dataSource, { scenarios, jobs: 0 }).catch(
      (thrown: unknown) => thrown,
    );
    expect(String(error)).to.contain('jobs');
  });
});

describe('the main entry point', () => {
  const create = useProjects();

  it('loads no other package, since applications import it for its decorators', async () => {
    const script = "require(process.argv[1]); console.log(Object.keys(require.cache).join('\\n'))";
    const { stdout } = succeeded(await create().node('-e', script, CHECKOUT));
    expect(stdout).to.contain('library.js');
    expect(stdout.replaceAll(CHECKOUT, '')).not.to.match(/node_modules\/(?!reflect-metadata)/);
  });
});
