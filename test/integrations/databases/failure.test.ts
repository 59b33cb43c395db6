import { expect, it } from "vitest";
import { failureOf } from "../../../src/integrations/databases/failure.js";

it.each(["28P01", "ER_ACCESS_DENIED_ERROR", "ER_PLUGIN_IS_NOT_LOADED"])("takes %s for a refused login", (code) => {
  const failure = failureOf({ code, message: "for 'nobody'@'db'" }, "mysql://nobody@db/", "connecting");
  expect(failure.message).toBe("the login was refused");
});
