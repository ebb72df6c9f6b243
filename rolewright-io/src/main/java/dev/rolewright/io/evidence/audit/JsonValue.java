package dev.rolewright.io.evidence.audit;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** A field of one event. Whatever is absent, or of another type than the one asked for, reads as empty. */
record JsonValue(String text, Map<String, JsonValue> members, List<JsonValue> items) {
    static final JsonValue ABSENT = new JsonValue("", Map.of(), List.of());

    /** Reads that much of the value that starts at the parser's current token. */
    static JsonValue read(JsonParser parser, Wanted wanted) throws IOException {
        if (parser.currentToken() == JsonToken.START_OBJECT) {
            Map<String, JsonValue> members = new LinkedHashMap<>();
            for (String key = parser.nextFieldName(); key != null; key = parser.nextFieldName()) {
                Wanted part = wanted.member(key);
                if (parser.nextToken() != JsonToken.VALUE_NULL && part != null) {
                    members.put(key, read(parser, part));
                } else {
                    parser.skipChildren();
                }
            }
            return of(members);
        }
        if (parser.currentToken() == JsonToken.START_ARRAY) {
            List<JsonValue> items = new ArrayList<>();
            while (parser.nextToken() != JsonToken.END_ARRAY) {
                items.add(read(parser, wanted));
            }
            return new JsonValue("", Map.of(), items);
        }
        return new JsonValue(
                parser.currentToken() == JsonToken.VALUE_NULL ? "" : parser.getText(), Map.of(), List.of());
    }

    static JsonValue of(Map<String, JsonValue> members) {
        return new JsonValue("", members, List.of());
    }

    /** False for what is absent, and for an empty object. */
    boolean isPresent() {
        return !members.isEmpty() || !items.isEmpty() || !text.isEmpty();
    }

    boolean has(String key) {
        return members.containsKey(key);
    }

    JsonValue get(String key) {
        return members.getOrDefault(key, ABSENT);
    }

    /** The first of these members that is there. */
    JsonValue first(String... keys) {
        for (String key : keys) {
            if (has(key)) {
                return get(key);
            }
        }
        return ABSENT;
    }

    boolean isTrue() {
        return text.equals("true");
    }

    List<String> texts() {
        List<String> texts = new ArrayList<>();
        for (JsonValue item : items) {
            texts.add(item.text);
        }
        return List.copyOf(texts);
    }

    int number() {
        try {
            return text.isEmpty() ? 0 : (int) Double.parseDouble(text);
        } catch (NumberFormatException e) {
            return 0;
        }
    }
}
