/* global SwaggerUIBundle */

/** The viewer picks a parameter's field by its type and format. A maze or a CSV needs one that keeps line breaks. */
const multiline = ({ React }) => ({
  components: {
    JsonSchema_string_multiline: ({ value, onChange, disabled, description }) =>
      React.createElement("textarea", {
        className: "multiline",
        "aria-label": description,
        value: value ?? "",
        disabled,
        spellCheck: false,
        onChange: (event) => onChange(event.target.value),
      }),
  },
});

SwaggerUIBundle({
  url: new URL("openapi.json", location).href,
  dom_id: "#viewer",
  plugins: [multiline],
  validatorUrl: null, // the default is an outside host
  queryConfigEnabled: false, // or a link could make it load another description
  deepLinking: true,
  tryItOutEnabled: true,
  displayRequestDuration: true,
  defaultModelRendering: "model",
  defaultModelExpandDepth: 4,
  syntaxHighlight: false, // it takes seconds on a large answer
});
