import { IsInt, Max, Min } from 'class-validator';
import { LessThanOrEqual, MoreThanOrEqual, type DataSource } from 'typeorm';
import { Employee } from '../entities/employee';

export class SectionRequest {
  @IsInt() @Min(0) @Max(9999) sectionId!: number;
}

/** Sections below this are offices. */
export const FIRST_WAREHOUSE = 200;

export class Staff {
  constructor(private readonly dataSource: DataSource) {}

  /** A warehouse gets a class of its own for six employees in their first two years. */
  async needsTraining({ sectionId }: SectionRequest) {
    if (sectionId < FIRST_WAREHOUSE) return false;
    return (await this.dataSource.manager.countBy(Employee, { sectionId, year: LessThanOrEqual(2) })) >= 6;
  }

  /** A night shift takes five employees of 25 or over. */
  async canWorkNights({ sectionId }: SectionRequest) {
    if (sectionId < FIRST_WAREHOUSE) return false;
    return (await this.dataSource.manager.countBy(Employee, { sectionId, age: MoreThanOrEqual(25) })) >= 5;
  }
}
