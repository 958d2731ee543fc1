// No system packages cJSON for WebAssembly. Carom parses JSON itself and uses cJSON only for its
// tree, so these few functions stand in for the library there, as its own header declares them.
#include <cjson/cJSON.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

void *cJSON_malloc(size_t size) {
    return malloc(size);
}

cJSON *cJSON_CreateNull(void) {
    cJSON *item = calloc(1, sizeof *item);
    if (item) item->type = cJSON_NULL;
    return item;
}

void cJSON_Delete(cJSON *item) {
    for (cJSON *next; item; item = next) {
        next = item->next;
        if (!(item->type & cJSON_IsReference)) {
            cJSON_Delete(item->child);
            free(item->valuestring);
        }
        free(item->string);
        free(item);
    }
}

// The first item's `prev` is the last item.
cJSON_bool cJSON_AddItemToArray(cJSON *array, cJSON *item) {
    if (array->child) {
        item->prev = array->child->prev;
        item->prev->next = item;
    } else {
        array->child = item;
    }
    array->child->prev = item;
    return 1;
}

double cJSON_SetNumberHelper(cJSON *object, double number) {
    return object->valuedouble = number;
}

#define TYPE_TEST(name, types)                                                                     \
    cJSON_bool cJSON_Is##name(const cJSON *const item) {                                           \
        return item && (item->type & (types));                                                     \
    }

TYPE_TEST(Null, cJSON_NULL)
TYPE_TEST(False, cJSON_False)
TYPE_TEST(True, cJSON_True)
TYPE_TEST(Bool, cJSON_False | cJSON_True)
TYPE_TEST(Number, cJSON_Number)
TYPE_TEST(String, cJSON_String)
TYPE_TEST(Array, cJSON_Array)
TYPE_TEST(Object, cJSON_Object)

double cJSON_GetNumberValue(const cJSON *const item) {
    return cJSON_IsNumber(item) ? item->valuedouble : NAN;
}

char *cJSON_GetStringValue(const cJSON *const item) {
    return cJSON_IsString(item) ? item->valuestring : NULL;
}

int cJSON_GetArraySize(const cJSON *array) {
    int count = 0;
    for (const cJSON *item = array ? array->child : NULL; item; item = item->next) count++;
    return count;
}

cJSON *cJSON_GetObjectItemCaseSensitive(const cJSON *const object, const char *const string) {
    cJSON *item = cJSON_IsObject(object) ? object->child : NULL;
    while (item && strcmp(item->string, string) != 0) item = item->next;
    return item;
}
