RETURN NOT EXISTS { () } AS empty
