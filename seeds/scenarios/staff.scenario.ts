import { LessThan, LessThanOrEqual, MoreThanOrEqual } from 'typeorm';
import { Case, Scenario, type Path } from 'typeorm-scenarios';
import { Employee } from '../entities/employee';
import { FIRST_WAREHOUSE, SectionRequest } from '../services/staff';

/** Apart, `newcomers` and `adults` take two states and eleven rows. Six adult newcomers serve both. */
@Scenario({ input: SectionRequest })
export class Section {
  @Case()
  newcomers({ input, db, guard }: Path<SectionRequest>) {
    guard(input.sectionId, MoreThanOrEqual(FIRST_WAREHOUSE));
    db.count(Employee, { year: LessThanOrEqual(2), sectionId: input.sectionId }, MoreThanOrEqual(6));
  }

  @Case()
  adults({ input, db, guard }: Path<SectionRequest>) {
    guard(input.sectionId, MoreThanOrEqual(FIRST_WAREHOUSE));
    db.count(Employee, { age: MoreThanOrEqual(25), sectionId: input.sectionId }, MoreThanOrEqual(5));
  }

  @Case()
  office({ input, guard }: Path<SectionRequest>) {
    guard(input.sectionId, LessThan(FIRST_WAREHOUSE));
  }
}
