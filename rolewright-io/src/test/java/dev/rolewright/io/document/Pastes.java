package dev.rolewright.io.document;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.UnaryOperator;

/** Ways in which a text gets copied. */
public final class Pastes {
    private Pastes() {}

    /** By name. Each takes a text that ends in a line feed. */
    public static Map<String, UnaryOperator<String>> forms() {
        Map<String, UnaryOperator<String>> forms = new LinkedHashMap<>();
        for (String prompt : new String[] {
            "$",
            "%",
            "❯",
            "jo@box:~/my app$",
            "root@box:/#",
            "jo@mac app %",
            "mac:app jo$",
            "[jo@box app]$",
            "(venv) jo@box:~$",
            "bash-5.2$",
            "~/app $",
            "➜  app git:(main)",
            "PS C:\\Users\\Jo B>",
            "C:\\app>",
            "jo [ ~ ]$",
            "controlplane $",
            "controlplane ~ ➜"
        }) {
            forms.put(prompt, text -> prompt + " kubectl get -f a.yaml -o yaml\n" + text + prompt + " ");
        }
        for (String prompt :
                new String[] {"jo@PC MINGW64 ~/app (main)\n$", "app on main [!]\n❯", "┌──(jo㉿box)-[~]\n└─$"}) {
            forms.put(prompt, text -> prompt + " cat a.yaml\n" + text + "\n" + prompt + "\n");
        }
        forms.put("long command", text -> "$ kubectl get \\\n    -n a \\\n> -o yaml\n" + text);
        forms.put("warning", text -> "$ kubectl get all\nWarning: v1 Endpoints is deprecated\n" + text);
        forms.put("helm's warning", text -> "WARNING: this is insecure. Location: config\n" + text);
        forms.put("pulled", text -> "Pulled: example.com/app:1.0\nDigest: sha256:0a\n---\n" + text);
        forms.put("applied", text -> "$ kubectl apply -f - <<EOF\n" + text + "EOF\nconfigmap/a created\n$ ");
        forms.put("no final newline", text -> "jo@box:~$ cat a.yaml\n" + text.stripTrailing() + "jo@box:~$ \n");
        forms.put("last prompt", text -> text + "$ \n\n");
        forms.put("here document", text -> "cat <<EOF | kubectl apply -f -\n" + text + "EOF\n");
        forms.put("fence", text -> "```yaml\n" + text + "```\n");
        forms.put("colours", Pastes::coloured);
        forms.put("no-break spaces", text -> text.replace("  ", "\u00a0 "));
        forms.put(
                "all at once",
                text -> ("```\n$ yq a.yaml\n" + coloured(text) + "```\n")
                        .replace("\n", "  \n")
                        .indent(4)
                        .replace("\n", "\r\n"));
        return forms;
    }

    private static String coloured(String text) {
        return text.replaceAll("\\w+", "\033[36m$0\033[0m");
    }
}
