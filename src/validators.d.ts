/** The validators that the build generates from `schemas/`. */
declare module "#validators/*" {
  import type { ValidateFunction } from "ajv";

  const validate: ValidateFunction;
  export default validate;
}
